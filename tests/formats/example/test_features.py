import pytest

from tests.data import example
from tf1pipe.errors import DataError
from tf1pipe.formats.example.features import parse_example


@pytest.mark.parametrize("tail", [b"\0", b"\0rest", b"\x0c", b"\x0crest"])
def test_a_tag_that_stops_protobuf_is_not_the_end_of_an_example(tail):
    payload = example({"label": 1})
    assert parse_example(payload).features["label"].tolist() == [1]
    with pytest.raises(DataError, match="not a tf.train.Example"):
        parse_example(payload + tail)
