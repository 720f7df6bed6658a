"""How often inference reads raw pixels rightly, stops to ask, or is silently wrong.

Each trial writes real pictures as raw pixels in a seeded dtype, layout and size. Run it as
``python -m benchmarks.inference_share CORPUS [--trials N] [--seed N]``, where CORPUS is a folder of record files that
hold photographs. Fashion-MNIST is used too if Debian's dataset-fashion-mnist is installed.
"""

import argparse
import collections
import glob
import io
import os
import tempfile

import numpy as np
from PIL import Image

import tf1pipe
from tf1pipe.files.paths import resolve
from tf1pipe.formats.example.features import parse_example, serialize_example
from tf1pipe.formats.reading import read_payloads
from tf1pipe.formats.tfrecord.checksums import frame

FASHION = "/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz"
PHOTOS = ["inception-food", "objdet-masks", "roboflow-chess", "gzip-png", "png-cifar10"]

SCALES = {
    "uint8": lambda x: x.round().astype("u1"),
    "int8": lambda x: (x.round() - 128).astype("i1"),
    "uint16 full": lambda x: (x * 257).astype("u2"),
    "uint16 x257": lambda x: x.round().astype("u2") * 257,
    "uint16 12-bit": lambda x: (x * 16).astype("u2"),
    "int16 0-255": lambda x: x.round().astype("i2"),
    "int16 signed": lambda x: (x * 12 - 1024).astype("i2"),
    "int32": lambda x: x.round().astype("i4"),
    "int64": lambda x: x.round().astype("i8"),
    "float16 0-1": lambda x: (x.round() / 255).astype("f2"),
    "float32 0-1": lambda x: (x.round() / 255).astype("f4"),
    "float32 0-255": lambda x: x.round().astype("f4"),
    "float32 -1-1": lambda x: (x / 127.5 - 1).astype("f4"),
    "float64 0-1": lambda x: x.round() / 255,
    "float64 0-255": lambda x: x.round(),
}
KEYS = {"no shape": (), "height and width": ("height", "width"), "full shape": ("height", "width", "depth")}
SIDES = [16, 20, 24, 28, 32, 36, 40, 45, 48, 50, 60, 64, 75, 96, 100, 128, 150]


def picture_pools(corpus):
    pools = []
    for name in PHOTOS:
        files = glob.glob(os.path.join(corpus, name, "*record*"))
        key = tf1pipe.infer_schema(files).image.key
        stored = [parse_example(payload).features[key][0] for _, payload in read_payloads(resolve(files))]
        pools.append([Image.open(io.BytesIO(data)).convert("RGB") for data in stored[:40]])
    if os.path.exists(FASHION):
        pools.append([Image.fromarray(image) for image in tf1pipe.load(FASHION, limit=200)[0]])
    return pools


def run_trial(seed, pools, folder):
    """The trial's settings, and ``right``, ``asked`` or ``wrong``."""
    random = np.random.RandomState(seed)
    pool = pools[random.randint(len(pools))]
    height = random.choice(SIDES)
    width = height if random.rand() < 0.4 else random.choice([s for s in SIDES if 1 / 3 <= s / height <= 3])
    channels = 1 if pool[0].mode == "L" else random.choice([1, 3, 3, 4])
    scale = "uint8" if random.rand() < 0.3 else random.choice(list(SCALES))
    planar, keys = channels > 1 and random.rand() < 0.4, random.choice(list(KEYS))
    images = []
    for at in random.randint(len(pool), size=random.choice([1, 3, 8, 20])):
        picture = pool[at].convert({1: "L", 3: "RGB", 4: "RGBA"}[channels])
        # Resized as floats, so that wide types have detail in their low bits.
        planes = [np.array(plane.convert("F").resize((width, height), Image.BILINEAR)) for plane in picture.split()]
        images.append(SCALES[scale](np.dstack(planes).astype("f8").clip(0, 255)))
    sizes = {key: np.array([size], np.int64) for key, size in zip(KEYS[keys], (height, width, channels))}
    path = os.path.join(folder, "trial.tfrecord")
    with open(path, "wb") as file:
        for image in images:
            data = (image.transpose(2, 0, 1) if planar else image).tobytes()
            file.write(frame(serialize_example({"image": [data], **sizes})))
    settings = keys, scale, f"{len(images)} of {height}x{width}x{channels}", "chw" if planar else "hwc"
    try:
        loaded, _ = tf1pipe.load(path)
    except tf1pipe.DataError:
        return settings, "asked"
    is_right = all(np.array_equal(np.atleast_3d(found), image) for found, image in zip(loaded, images))
    return settings, "right" if is_right else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--trials", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=2_000_000)
    args = parser.parse_args()
    pools, counts = picture_pools(args.corpus), collections.defaultdict(collections.Counter)
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(args.seed, args.seed + args.trials):
            settings, outcome = run_trial(seed, pools, folder)
            for group in (settings[0], "all"):
                counts[group][outcome] += 1
            if outcome == "wrong":
                print(f"wrong: seed {seed}, {', '.join(settings)}")
    for group, count in sorted(counts.items()):
        total, shares = sum(count.values()), ", ".join(f"{count[name]} {name}" for name in ("right", "asked", "wrong"))
        print(f"{group:18} {total:5} files: {shares}; {count['right'] / total:.1%} unaided")


if __name__ == "__main__":
    main()
