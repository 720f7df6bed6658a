import pytest

from tests import data


@pytest.fixture
def shards(here):
    """Three record files, with the labels 0 to 4, none, and 5 to 11."""
    labels = {"a.tfrecord": range(5), "b.tfrecord": [], "c.tfrecord": range(5, 12)}
    for name, numbers in labels.items():
        features = [
            {"image": data.picture(n, (2, 2, 3)).tobytes(), "label": n, "tags": [n] * (n % 3 + 1)} for n in numbers
        ]
        data.write(here / name, map(data.example, features))
    return list(labels)
