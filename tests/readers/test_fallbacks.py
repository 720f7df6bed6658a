"""A TensorFlow error that the checks did not foresee is named once, and every record left to NumPy is counted."""

import numpy as np
import pytest

import tf1pipe
from tests.data import encoded, picture, tutorial, write
from tf1pipe.graph import decoding, iterator_pipeline, queue_pipeline

pytestmark = [
    pytest.mark.usefixtures("here"),
    pytest.mark.parametrize("reader", [tf1pipe.QueuePipeline, tf1pipe.IteratorPipeline]),
    pytest.mark.parametrize("batch_size", [None, 4]),
]


def read_ten(reader, batch_size):
    """The reader and its warnings, after checking the values."""
    with pytest.warns(tf1pipe.DataWarning) as caught, reader(tutorial("a", 10), batch_size=batch_size) as records:
        found = list(records)
    assert np.hstack([record.label for record in found]).tolist() == list(range(10))
    images = np.concatenate([record.image.reshape(-1, 12, 16, 3) for record in found])
    assert np.array_equal(images, [picture(number) for number in range(10)])
    return records, [str(one.message) for one in caught if one.category is tf1pipe.DataWarning]


def test_a_decoding_that_fails_is_named_once_and_counted(reader, batch_size, monkeypatch):
    real = decoding.GraphOperations.view
    monkeypatch.setattr(decoding.GraphOperations, "view", lambda self, value: real(self, value)[..., 1:])
    records, (warning,) = read_ten(reader, batch_size)
    assert "a, record 1" in warning and "InvalidArgumentError" in warning and "reshape" in warning
    assert records.fallbacks == 10


def test_a_reader_that_fails_is_named_once_and_the_graph_still_decodes(reader, batch_size, monkeypatch):
    for pipeline in (queue_pipeline, iterator_pipeline):
        monkeypatch.setattr(pipeline, "file_names", lambda sources: [b"absent"])
    records, (warning,) = read_ten(reader, batch_size)
    assert "NotFoundError" in warning and "absent" in warning
    assert records.fallbacks == 0


def test_a_jpeg_that_pillow_resizes_is_counted(reader, batch_size):
    path = write("a", [{"image": encoded(picture(number), "JPEG"), "label": number} for number in range(5)])
    with reader(path, resize=(6, 8), batch_size=batch_size) as records:
        list(records)
    assert records.fallbacks == 5


def test_a_skipped_record_is_not_counted(reader, batch_size):
    stored = [encoded(picture(number, (64, 64, 3)), "BMP") for number in range(6)]
    stored[3] = stored[3][:-300]
    path = write("a", [{"image": data, "label": at} for at, data in enumerate(stored)])
    with pytest.warns(tf1pipe.DataWarning, match="record 4"), reader(
        path, skip_bad=True, batch_size=batch_size
    ) as found:
        list(found)
    assert (found.fallbacks, found.skipped) == (5, 1)
