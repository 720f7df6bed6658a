"""The classes of a set as parts of its page: those that the page has, and how to see the others."""

from __future__ import annotations

from tf1pipe.errors import counted
from tf1pipe.files.paths import natural_key
from tf1pipe.tools.show.census import ClassCount
from tf1pipe.tools.show.choosing import Chosen
from tf1pipe.tools.show.class_texts import MOST_CLASSES
from tf1pipe.tools.show.commands import Commands
from tf1pipe.tools.show.figures import Figures
from tf1pipe.tools.show.marks import labels_are_objects
from tf1pipe.tools.show.markup import code, listed, note, text

_MOST_REPEATED = 2_000_000  # characters of commands. A shell may have expanded a glob to thousands of names.
_SEARCHED = 20  # classes; more get a search field
_MOST_UNUSED = 100
_SEARCH = '<input id="search" class="control" type="search" aria-label="Find a class" placeholder="Find a class">'


class Legend:
    def __init__(self, figures: Figures, chosen: Chosen, commands: Commands) -> None:
        self._on_page, self._census, self._tally = figures.classes, chosen.census, chosen.tally
        self._masks, self._commands = chosen.masks, commands
        in_masks = {name: ClassCount(seen.numbers[0], seen.count) for name, seen in self._masks.classes.items()}
        self._counts = {**in_masks, **self._census.classes}
        self._has_objects = labels_are_objects(chosen.census.schema)
        self.absent = sorted(self._counts.keys() - self._on_page.keys(), key=natural_key)
        self._repeats_start = len(commands.start) * len(self._counts) <= _MOST_REPEATED

    def markup(self) -> str:
        if self._census.has_measures and not self._on_page:
            return note("The labels are quantities, so no classes are counted.")
        if not self._on_page and not self._counts:
            return ""
        search = _SEARCH if len(self._on_page) + len(self.absent) > _SEARCHED else ""
        return f"<h2>Classes</h2>{note(self._scope())}{search}{self._bars()}{self._absent()}{self._unused()}"

    def pointer(self) -> str:
        """For the top of the page, since a long legend pushes these classes out of sight."""
        if not self.absent:
            return ""
        return f'<p><a href="#absent">{_classes(len(self.absent))}</a> {_are(len(self.absent))} not on this page.</p>'

    def further_records(self) -> str:
        """For each class of which the page has only a part, a line that the filter reveals."""
        lines = []
        for name, here in self._on_page.items():
            if self._repeats_start and name in self._counts and self._counts[name].records > here.records:
                words = f"The set has {self._counts[name].records:,} with this class: {self._command(name)}"
                lines.append(f'<p class="note" data-class="{here.style}" hidden>{words}</p>')
        return "\n".join(lines)

    def _scope(self) -> str:
        census = self._census
        is_whole = self._tally.is_complete and census.records == self._tally.read
        scope = f"all {census.records:,}" if is_whole else f"the {census.records:,} that were counted"
        notes = [f"Records with each class, among {scope}."] if self._counts else []
        if census.has_more_classes or self._masks.has_more_classes:
            notes.append(f"Only the first {MOST_CLASSES:,} classes that occur are counted.")
        elif self._on_page.keys() - self._counts.keys():
            notes.append("Masks with no label are counted on this page only.")
        return " ".join(notes)

    def _bars(self) -> str:
        most = max((count.records for count in self._counts.values()), default=1)
        rows = "\n".join(self._bar(name, most) for name in sorted(self._on_page, key=natural_key))
        return f'<div id="histogram" class="{"objects" if self._has_objects else "labels"}">{rows}</div>'

    def _bar(self, name: str, most: int) -> str:
        here, count = self._on_page[name], self._counts.get(name)
        details = [] if count and count.records == here.records else [f"{here.records:,} on this page"]
        if count and count.uses and self._has_objects:
            details.append(f"{counted(count.uses, 'object')} in all")
        share, total = (count.records / most, f"{count.records:,}") if count else (0, "")
        return (
            f'<button class="{here.style}" value="{here.style}" aria-pressed="false" style="--share:{share:.1%}">'
            f'<span class="swatch">{text(name)}</span> <small>{", ".join(details)}</small> <span>{total}</span>'
            "</button>"
        )

    def _absent(self) -> str:
        if not self.absent:
            return ""
        heading = f'<h2 id="absent">{_classes(len(self.absent))} not on this page</h2>'
        if not self._repeats_start:
            heading += f"<p>To see one, add its flags to: {code(self._commands.start)}</p>"
        rows = (
            f"<span>{text(name)}</span> <small>{self._amount(self._counts[name])}</small> {self._command(name)}"
            for name in self.absent
        )
        return heading + listed(rows, "absent")

    def _command(self, name: str) -> str:
        """``--label`` does not look into masks, so their classes are found by the records' numbers."""
        if name in self._census.classes:
            flags, remark = self._commands.for_class(name, self._counts[name].first), ""
        else:
            seen = self._masks.classes[name]
            flags = self._commands.for_records(seen.listed, subject=name)
            remark = "" if seen.is_whole else f" <small>shows {seen.which}</small>"
        return code(f"{self._commands.start} {flags}" if self._repeats_start else flags) + remark

    def _amount(self, count: ClassCount) -> str:
        objects = f", {counted(count.uses, 'object')}" if count.uses and self._has_objects else ""
        return counted(count.records, "record") + objects

    def _unused(self) -> str:
        in_masks = {*self._masks.classes, self._masks.background()}
        names = [name for name in self._census.unused_names() if name not in in_masks]
        if not (names and self._counts and self._tally.is_complete):
            return ""
        more = f" and {len(names) - _MOST_UNUSED:,} more" if len(names) > _MOST_UNUSED else ""
        return f"<h2>{_classes(len(names))} in no counted record</h2>{note(', '.join(names[:_MOST_UNUSED]) + more)}"


def _classes(count: int) -> str:
    return f"{count:,} {'class' if count == 1 else 'classes'}"


def _are(count: int) -> str:
    return "is" if count == 1 else "are"
