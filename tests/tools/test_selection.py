import random

import numpy as np
import pytest

from tests.data import picture, raw, tutorial, write
from tf1pipe.errors import DataError, DataWarning, UsageError
from tf1pipe.files.paths import resolve
from tf1pipe.schema.decode.decoder import Decoder
from tf1pipe.schema.infer.inference import infer_schema
from tf1pipe.tools.selection.checking import check_selection
from tf1pipe.tools.selection.model import Selection
from tf1pipe.tools.selection.positions import Positions
from tf1pipe.tools.selection.reading import read_chosen


def members(positions, start=0, count=100):
    return (start + np.flatnonzero(positions.mask(start, count))).tolist()


@pytest.mark.parametrize(
    "text, spelled",
    [("7,21-40,90-", "7,21-40,90-"), ("3:5", "3-5"), (" 9, 2 \u2013 4,3,5, ", "2-5,9"), ("5-,1,70-80", "1,5-")],
)
def test_numbers_as_people_type_them(text, spelled):
    assert str(Positions.parse(text)) == spelled


@pytest.mark.parametrize("text", ["", "0", "5-3", "-3", "1,,2", "a", "1 2", "1.5", "1,000"])
def test_numbers_that_mean_nothing(text):
    with pytest.raises(UsageError, match="record numbers from 1"):
        Positions.parse(text)


@pytest.mark.parametrize("given", [[], [-1], range(5, 0, -1), range(0), "3", [1.5], [True, False]])
def test_positions_that_mean_nothing(given):
    with pytest.raises(UsageError, match="positions from 0"):
        Selection.of(records=given)


def test_a_mask_agrees_with_a_set():
    generator = random.Random(0)
    for _ in range(200):
        listed = generator.sample(range(100), generator.randint(1, 60))
        stepped = range(generator.randrange(50), 10**15, generator.randint(1, 9))
        start, count = generator.randrange(100), generator.randrange(40)
        for given in (listed, np.array(listed), stepped):
            expected = [at for at in range(start, start + count) if at in given]
            assert members(Positions.of(given, "records"), start, count) == expected


def test_the_chosen_records_are_read_and_bad_ones_among_the_others_are_passed_over(here):
    records = [raw(picture(n), n % 3) for n in range(200)]
    schema = infer_schema(write("a", records[:90]))
    records[100] = {**records[100], "image_raw": b"short"}
    write("b", records[90:])
    for selection, expected in [
        (Selection.of(range(0, 200, 3)), range(0, 200, 3)),
        (Selection.of(label=[0, 2], exclude_records=[3]), [n for n in range(200) if n % 3 != 1 and n != 3]),
        (Selection.of(exclude_records=100), [n for n in range(200) if n != 100]),
    ]:
        spans = read_chosen(selection, Decoder(schema), resolve(["a", "b"]))
        assert [span.number + at for span in spans for at in range(span.size)] == list(expected)
    (error,) = read_chosen(Selection.of(100), Decoder(schema), resolve(["a", "b"]))
    assert "b, record 11" in str(error)


@pytest.mark.parametrize(
    "selection, message",
    [
        (Selection.of([1, 4]), "the number 5 .* it has 4 records. Choose numbers from 1 to 4"),
        (Selection.of(exclude_records=4), "the number 5 .* Exclude numbers from 1 to 4"),
        (Selection.of(label=["cat", "Dogs"]), r"'Dogs'.* labels 0 \(cat\), 1 \(dog\), 2, 3\. Did you mean 'dog'"),
        (Selection.of(0, "dog"), "not among the numbers"),
        (Selection.of(exclude_records=range(4)), "all are excluded"),
    ],
)
def test_what_the_files_lack_is_named_with_what_they_have(here, selection, message):
    decoder = Decoder(infer_schema(tutorial("a", 4), label_map={0: "cat", 1: "dog"}))
    with pytest.raises(DataError, match=message):
        check_selection(selection, resolve("a"), decoder)


def test_what_is_only_warned_of(here):
    decoder, sources = Decoder(infer_schema(tutorial("a", 4), label_map={0: "1", 1: "2"})), resolve("a")
    check_selection(Selection(Positions.parse("2-")), sources, decoder)
    with pytest.warns(DataWarning, match="ends after the last record: it has 4 records"):
        check_selection(Selection.of(range(2, 9)), sources, decoder)
    with pytest.warns(DataWarning, match="the number 9"):
        check_selection(Selection.of([1, 8]), sources, decoder, lenient=True)
    with pytest.warns(DataWarning, match="name of class 0 and the number of class '2'"):
        check_selection(Selection.of(label=1), sources, decoder)
