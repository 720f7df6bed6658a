"""Figures, and what there is to say about them, as one self-contained web page. Only its controls need a script."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterable, Mapping

from tf1pipe.errors import counted
from tf1pipe.files.paths import natural_key
from tf1pipe.tools.show.account import Account, Finding
from tf1pipe.tools.show.census import Census, ClassCount
from tf1pipe.tools.show.choosing import Chosen
from tf1pipe.tools.show.class_texts import MOST_CLASSES
from tf1pipe.tools.show.commands import Commands
from tf1pipe.tools.show.figures import Figures, text
from tf1pipe.tools.show.marks import Trouble, labels_are_objects

_HERE = Path(__file__).parent
_MOST_REPEATED = 2_000_000  # characters of commands. A shell may have expanded a glob to thousands of names.
_SEARCHED = 20  # classes; more get a search field
_MOST_UNUSED = 100


def records_page(title: str, figures: Figures, account: Account, chosen: Chosen, commands: Commands) -> str:
    summary = [_list(map(text, account.reasons), "reasons")]
    if account.findings:
        summary.append(_list((_finding(finding, commands) for finding in account.findings), "faults"))
    classes = _legend(figures, chosen) + _absent_classes(figures, chosen.census, commands)
    if chosen.tally.is_complete and chosen.census.classes:
        classes += _unused_classes(chosen.census)
    if account.findings or chosen.census.classes.keys() - figures.classes.keys():
        classes += _note("Run these commands in the folder in which you ran 'tf1pipe show'.")
        if commands.lacks_credentials:
            classes += _note("They leave out the password or signature of an address: add it again.")
    return _page(title, account.headline, figures, "".join(summary), classes)


def candidates_page(title: str, figures: Figures) -> str:
    return _page(title, counted(len(figures.markup), "candidate"), figures, "", "")


def _page(title: str, headline: str, figures: Figures, summary: str, classes: str) -> str:
    parts = {
        "TITLE": text(title),
        "HEADLINE": text(headline),
        "SUMMARY": summary,
        "LAYERS": _layers(figures),
        "FILTERS": _filters(figures),
        "CLASSES": classes,
        "FIGURES": "\n".join(figures.markup),
        "STYLE": _asset("gallery.css") + "\n".join(one.rule for one in figures.classes.values()),
        "SCRIPT": _asset("gallery.js"),
    }
    return re.sub(r"@([A-Z]+)@", lambda match: parts[match[1]], _asset("gallery.html"))


def _asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _layers(figures: Figures) -> str:
    present = {"Boxes": figures.has_boxes, "Names": figures.has_boxes, "Masks": figures.has_masks}
    return "".join(
        f'<label><input type="checkbox" autocomplete="off" name="{layer.lower()}" checked> {layer}</label>'
        for layer, is_present in present.items()
        if is_present
    )


def _filters(figures: Figures) -> str:
    filters = []
    if figures.classes:
        names = sorted(figures.classes, key=natural_key)
        options = {"": "All labels", **{figures.classes[name].style: name for name in names}}
        filters.append(_select("filter", "Label", options))
    if figures.troubles:
        kinds = {kind: f"{Trouble[kind].value} ({count:,})" for kind, count in sorted(figures.troubles.items())}
        filters.append(_select("trouble", "Faults", {"": "With or without", "FAULT": "Any fault", **kinds}))
    return "".join(filters)


def _select(id_: str, label: str, options: Mapping[str, str]) -> str:
    listed = "".join(f'<option value="{value}">{text(words)}</option>' for value, words in options.items())
    return f'<label for="{id_}">{label}</label><select id="{id_}" autocomplete="off">{listed}</select>'


def _finding(finding: Finding, commands: Commands) -> str:
    command = f"{commands.start} {commands.for_records(finding.numbers)}"
    return f"{text(finding.sentence)} To see {finding.which}: <code>{text(command)}</code>"


def _legend(figures: Figures, chosen: Chosen) -> str:
    """The classes on the page."""
    census, tally = chosen.census, chosen.tally
    if not figures.classes and not census.classes:
        return ""
    most = max((count.records for count in census.classes.values()), default=1)
    rows = []
    for name in sorted(figures.classes, key=natural_key):
        here, count = figures.classes[name], census.classes.get(name)
        details = [] if count and count.records == here.records else [f"{here.records:,} on this page"]
        if count and labels_are_objects(census.schema):
            details.append(f"{counted(count.uses, 'object')} in all")
        rows.append(
            f'<button class="{here.style}" value="{here.style}" aria-pressed="false"'
            f' style="--share:{count.records / most if count else 0:.1%}"><span class="swatch">{text(name)}</span> '
            f"<small>{', '.join(details)}</small> <span>{f'{count.records:,}' if count else ''}</span></button>"
        )
    is_whole = tally.is_complete and census.records == tally.read
    scope = f"all {census.records:,}" if is_whole else f"the {census.records:,} that were counted"
    notes = [f"Records with each class, among {scope}."] if census.classes else []
    if census.has_more_classes:
        notes.append(f"Only the first {MOST_CLASSES:,} classes that occur are counted.")
    elif figures.classes.keys() - census.classes.keys():
        notes.append("The classes in masks are counted on this page only.")
    search = '<input id="search" class="control" type="search" aria-label="Find a class" placeholder="Find a class">'
    is_long = len(figures.classes.keys() | census.classes.keys()) > _SEARCHED
    heading = "<h2>Classes</h2>" + _note(" ".join(notes)) + (search if is_long else "")
    style = "objects" if labels_are_objects(census.schema) else "labels"
    return heading + f'<div id="histogram" class="{style}">' + "\n".join(rows) + "</div>"


def _absent_classes(figures: Figures, census: Census, commands: Commands) -> str:
    names = sorted(census.classes.keys() - figures.classes.keys(), key=natural_key)
    if not names:
        return ""
    heading = f"<h2>{_classes(len(names))} not on this page</h2>"
    start = commands.start + " "
    if len(start) * len(names) > _MOST_REPEATED:
        heading += f"<p>To see one, add its flags to: <code>{text(start)}</code></p>"
        start = ""
    rows = (
        f"<span>{text(name)}</span> <small>{_amount(census.classes[name], census)}</small> "
        f"<code>{text(start + commands.for_class(name, census.classes[name].first))}</code>"
        for name in names
    )
    return heading + _list(rows, "absent")


def _unused_classes(census: Census) -> str:
    names = [name for _, name in sorted(census.unused_names.items())]
    if not names:
        return ""
    more = f" and {len(names) - _MOST_UNUSED:,} more" if len(names) > _MOST_UNUSED else ""
    return f"<h2>{_classes(len(names))} in no counted record</h2>{_note(', '.join(names[:_MOST_UNUSED]) + more)}"


def _amount(count: ClassCount, census: Census) -> str:
    objects = f", {counted(count.uses, 'object')}" if labels_are_objects(census.schema) else ""
    return counted(count.records, "record") + objects


def _classes(count: int) -> str:
    return f"{count:,} {'class' if count == 1 else 'classes'}"


def _list(items: Iterable[str], style: str) -> str:
    return f'<ul class="{style}">' + "\n".join(f"<li>{item}</li>" for item in items) + "</ul>"


def _note(words: str) -> str:
    return f'<p class="note">{text(words)}</p>'
