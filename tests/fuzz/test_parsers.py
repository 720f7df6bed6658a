"""What the fuzzer has found, and a quick seeded run of its targets."""

import base64
import random
import zlib

import pytest

from tests.fuzz.targets import TARGETS, attempt

pytestmark = pytest.mark.usefixtures("here")

# As "python -m tests.fuzz" prints them: compressed, then in base64.
FINDS = {
    "a uint8 tensor that lists floats": ("tensor", "eNrjYBFiEWLiYNRiYWA4UA8ABdIBrQ=="),
    "an infinite label in a split": ("features", "eNpjvMvELPDq3zMmBgATngPE"),
}


@pytest.mark.parametrize("find", FINDS)
def test_finds(find):
    name, data = FINDS[find]
    attempt(name, zlib.decompress(base64.b64decode(data)))


@pytest.mark.parametrize("name", TARGETS)
def test_changed_inputs_give_a_result_or_a_clear_error(name):
    generator = random.Random(0)
    for seed in TARGETS[name][1]:
        attempt(name, seed)
        for _ in range(8):
            start, size, new = generator.randrange(len(seed)), generator.randrange(4), generator.randrange(4)
            attempt(name, seed[:start] + bytes(generator.choices(range(256), k=new)) + seed[start + size :])
