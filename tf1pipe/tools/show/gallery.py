"""Figures, and what there is to say about them, as one self-contained web page. Only its controls need a script."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Mapping

from tf1pipe.errors import counted
from tf1pipe.files.paths import natural_key
from tf1pipe.tools.show.account import Account, Finding
from tf1pipe.tools.show.choosing import Chosen
from tf1pipe.tools.show.commands import Commands
from tf1pipe.tools.show.figures import Figures
from tf1pipe.tools.show.legend import Legend
from tf1pipe.tools.show.marks import Trouble
from tf1pipe.tools.show.markup import code, listed, note, text

_HERE = Path(__file__).parent


def records_page(title: str, figures: Figures, account: Account, chosen: Chosen, commands: Commands) -> str:
    legend = Legend(figures, chosen, commands)
    findings = [_finding(finding, chosen, commands) for finding in account.findings]
    summary = listed(map(text, account.reasons), "reasons") + legend.pointer() + listed(findings, "faults")
    classes = legend.markup()
    if account.reasons and (findings or chosen.census.classes or chosen.masks.classes):
        classes += note("Run this page's commands in the folder in which you ran 'tf1pipe show'.")
        if commands.lacks_credentials:
            classes += note("They leave out the password or signature of an address: add it again.")
    return _page(title, account.headline, figures, summary, classes, legend.further_records())


def candidates_page(title: str, figures: Figures) -> str:
    return _page(title, counted(len(figures.markup), "candidate"), figures)


def _page(title: str, headline: str, figures: Figures, summary: str = "", classes: str = "", more: str = "") -> str:
    rules = [figures.rule, *(one.rule for one in figures.classes.values())]
    parts = {
        "TITLE": text(title),
        "HEADLINE": text(headline),
        "SUMMARY": summary,
        "LAYERS": _layers(figures),
        "FILTERS": _filters(figures),
        "CLASSES": classes,
        "MORE": more,
        "FIGURES": "\n".join(figures.markup),
        "STYLE": _asset("gallery.css") + "\n".join(rules),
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
    items = "".join(f'<option value="{value}">{text(words)}</option>' for value, words in options.items())
    return f'<label for="{id_}">{label}</label><select id="{id_}" autocomplete="off">{items}</select>'


def _finding(finding: Finding, chosen: Chosen, commands: Commands) -> str:
    records = finding.records
    if len(chosen) == chosen.census.records or (records.is_whole and chosen.numbers().issuperset(records.numbers)):
        return text(finding.sentence)
    command = f"{commands.start} {commands.for_records(records.listed)}"
    return f"{text(finding.sentence)} To see {records.which}: {code(command)}"
