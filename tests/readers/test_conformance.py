import numpy as np
import pytest

import tf1pipe
from tests.data import frame_offsets, write
from tests.readers.cases import CASES
from tf1pipe.schema.model import ENCODINGS

READERS = [tf1pipe.DirectReader, tf1pipe.QueuePipeline, tf1pipe.IteratorPipeline]
COUNT = 18  # enough for the fast path, and it leaves a short last batch


@pytest.fixture(scope="module", params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(scope="module")
def table_row(case, tmp_path_factory):
    records, images, labels = zip(*map(case.make, range(COUNT)))
    return write(tmp_path_factory.mktemp("case") / "data.tfrecord", records), case.options, images, labels


def assert_same(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected):
        assert np.shape(one) == np.shape(other)
        assert np.array_equal(one, other)
        assert np.asarray(one).dtype == np.asarray(other).dtype or np.asarray(other).dtype.kind == "U"


@pytest.mark.parametrize("batch_size", [None, 7])
@pytest.mark.parametrize("reader", READERS)
def test_every_reader_gives_the_exact_values(case, table_row, reader, batch_size):
    path, options, images, labels = table_row
    with reader(path, batch_size=batch_size, **options) as records:
        found = list(records)
    has_graph = reader is not tf1pipe.DirectReader
    assert records.fallbacks == (case.decoded.fallbacks(COUNT, batch_size is not None) if has_graph else 0)

    def column(name):
        values = [getattr(record, name) for record in found]
        return [one for batch in values for one in batch] if batch_size else values

    assert [len(batch.index) for batch in found if batch_size] == ([7, 7, 4] if batch_size else [])
    assert_same(column("image"), images)
    if labels[0] is None:
        assert all(record.label is None for record in found)
    else:
        assert_same(column("label"), labels)
    with open(path, "rb") as file:
        assert column("offset") == frame_offsets(file.read())[:-1]
    assert column("index") == list(range(COUNT)) and set(column("path")) == {path}


def test_load_gives_the_exact_values(table_row):
    path, options, images, labels = table_row
    found_images, found_labels = tf1pipe.load(path, **options)
    assert_same(found_images, images)
    assert isinstance(found_images, np.ndarray) == (len({image.shape for image in images}) == 1)
    assert_same([None] * COUNT if found_labels is None else found_labels, labels)


def test_a_saved_schema_reads_the_same(table_row, tmp_path):
    path, options, images, _ = table_row
    schema = tf1pipe.infer_schema(path, **options)
    schema.save(tmp_path / "schema.json")
    assert tf1pipe.Schema.load(tmp_path / "schema.json") == schema
    assert_same(tf1pipe.load(path, tmp_path / "schema.json")[0], images)


def test_the_table_has_every_encoding(tmp_path):
    seen = set()
    for _, make, options in CASES.values():
        schema = tf1pipe.infer_schema(write(tmp_path / "one", [make(n)[0] for n in range(4)]), **options)
        seen.update(field.encoding for field in (schema.image, schema.label) if field)
    assert seen == set(ENCODINGS)
