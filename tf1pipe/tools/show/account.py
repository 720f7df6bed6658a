"""In words: which records are drawn, which are not and why, and what is wrong with any of them."""

from __future__ import annotations

import shlex
from typing import NamedTuple

from tf1pipe.errors import DataError, counted, printable
from tf1pipe.tools.show.choosing import Chosen
from tf1pipe.tools.show.sightings import Sightings

_MOST_FINDINGS = 4  # of ids with the wrong text


class Finding(NamedTuple):
    sentence: str
    records: Sightings


class Account(NamedTuple):
    drawn: int
    headline: str
    choices: list[str]  # a sentence for each part that is left out as the user asked
    troubles: list[str]  # and for each that cannot be read
    findings: list[Finding]

    @property
    def reasons(self) -> list[str]:
        return [*self.choices, *self.troubles]


def account_of(chosen: Chosen, drawn: int) -> Account:
    tally = chosen.tally
    headline = f"{drawn:,} of {'' if tally.is_complete else 'at least '}{counted(tally.read, 'record')}"
    return Account(drawn, headline, _choices(chosen), _troubles(chosen), _findings(chosen))


def _choices(chosen: Chosen) -> list[str]:
    tally, choice, selection = chosen.tally, chosen.choice, chosen.choice.selection
    flags = {"--records": selection.records, "--exclude-records": selection.excluded}
    by_number = " ".join(f"{flag} {numbers}" for flag, numbers in flags.items() if numbers and numbers.runs)
    by_label = " ".join(f"--label {shlex.quote(label)}" for label in selection.labels)
    sampled = min(tally.matching, choice.sample or tally.matching)
    parts = [
        (tally.by_number, f"left out by the filter {_brief(by_number)}."),
        (tally.by_label, f"left out by the filter {_brief(by_label)}."),
        (tally.matching - sampled, f"not in the random sample (--sample {choice.sample} --seed {choice.seed})."),
        (sampled - len(chosen), f"past the limit of {choice.most:,}; --limit allows more."),
    ]
    reasons = [printable(f"{_records_are(count)} {why}") for count, why in parts if count]
    if not tally.is_complete and not tally.damage:
        reasons.append("Any further records are not counted.")
    return reasons


def _troubles(chosen: Chosen) -> list[str]:
    tally, masks, reasons = chosen.tally, chosen.masks, []
    if tally.first_bad:
        reasons.append(f"{_records_are(tally.bad)} skipped as bad{_example(tally.first_bad, tally.bad)}")
    if masks.first_unreadable:
        example = _example(masks.first_unreadable, masks.unreadable)
        reasons.append(f"No class is counted in {counted(masks.unreadable, 'mask')} that cannot be read{example}")
    if tally.damage:
        reasons.append(f"The count ends at damage, and nothing after it is read: {tally.damage}")
    return list(map(printable, reasons))


def _findings(chosen: Chosen) -> list[Finding]:
    census, findings = chosen.census, []
    if census.first_unsound_box:
        count = census.unsound_boxes.count
        sentence = f"Unsound boxes in {counted(count, 'record')}{_example(census.first_unsound_box, count)}"
        findings.append(Finding(printable(sentence), census.unsound_boxes))
    wrong = [(census.texts.records[naming], why) for naming, why in census.texts.disagreements().items()]
    wrong.sort(key=lambda pair: -pair[0].count)
    for records, why in wrong[:_MOST_FINDINGS]:
        findings.append(Finding(printable(f"In {counted(records.count, 'record')}, {why}"), records))
    if wrong[_MOST_FINDINGS:]:
        rest = Sightings.joined([records for records, _ in wrong[_MOST_FINDINGS:]])
        findings.append(Finding(f"Id and text differ in {counted(len(wrong) - _MOST_FINDINGS, 'more way')}.", rest))
    return findings


def _records_are(count: int) -> str:
    return f"{counted(count, 'record')} {'is' if count == 1 else 'are'}"


def _example(error: DataError, count: int) -> str:
    return f"{':' if count == 1 else ', such as'} {error.place}: {error.cause}"


def _brief(flags: str) -> str:
    return flags if len(flags) <= 120 else flags[:120] + "..."
