"""Each fault is reported once, at its line, and its fixed twin is clean. Correct scripts are clean too."""

from pathlib import Path

import pytest

from tf1pipe.doctor.findings import LESSONS

from . import cases
from .conftest import IS_TF1

FAULTY, CORRECT = cases.load("faulty-*.txt"), cases.load("correct.txt")


@pytest.mark.parametrize("case", FAULTY, ids=lambda case: case.name)
def test_fault_is_reported_at_its_line(doctor, case):
    result = doctor(case.source("-"), *case.options)
    if IS_TF1 and "tf2" in case.notes:
        assert (result.status, result.findings) == (0, []), result.stdout
        return
    code, severity = case.notes[0].split()
    assert result.codes == [code], result.log
    (finding,) = result.findings
    assert finding["severity"] == severity
    marker = "#!" if "#!" in case.body else f"#{code}"
    assert marker in Path(finding["file"]).read_text().splitlines()[finding["line"] - 1], result.stdout
    for words in case.notes[1:]:
        assert words.startswith("--") or words == "tf2" or words in finding["message"] + finding["fix"], result.stdout
    # A hang that is certain must not be left to the timeout.
    assert case.options or result.seconds < 45
    assert result.status == (severity == "error"), result.log
    assert f"tf1pipe lesson {LESSONS[code]}" in result.stdout


@pytest.mark.parametrize("case", [case for case in FAULTY if "\n+" in "\n" + case.body], ids=lambda case: case.name)
def test_fixed_twin_is_clean(doctor, case):
    result = doctor(case.source("+"))
    assert (result.status, result.findings) == (0, []), result.log


@pytest.mark.parametrize("case", CORRECT, ids=lambda case: case.name)
def test_correct_script_is_clean(doctor, case):
    result = doctor(case.source("+"), *case.options)
    notes = [(note, "note") for note in case.notes if not note.startswith("--")]
    found = [(finding["code"], finding["severity"]) for finding in result.findings]
    assert (result.status, found) == (0, notes), result.log


def test_every_code_has_a_faulty_script_with_a_twin():
    assert {case.notes[0].split()[0] for case in FAULTY if "\n+" in "\n" + case.body} == set(LESSONS)
