"""tf1pipe's side of each pair, with every check on. Each job takes an input file and a folder that it may create."""

import contextlib
import io
import json

import tf1pipe
from benchmarks.baselines import consume
from tf1pipe.cli import main


def _command(*words):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        if main(words):
            raise RuntimeError(f"tf1pipe {' '.join(words)} failed")
    return output.getvalue()


def _records(reader, path, batch_size):
    with reader(path, batch_size=batch_size) as records:
        return consume((record.image, record.label) for record in records)


def load(path, folder):
    return [tf1pipe.load(path)]


def load_resized(path, folder):
    return [tf1pipe.load(path, resize=(224, 224))]


def load_fast(path, folder):
    return [tf1pipe.load(path, resize=(224, 224), resample="fast")]


def verify(path, folder):
    return json.loads(_command("verify", path, "--json"))["records"]


def dump(path, folder):
    _command("dump", path, "-o", folder, "--quiet")
    return folder


def dump_queue(path, folder):
    _command("dump", path, "-o", folder, "--quiet", "--engine", "queue")
    return folder


def queue_each(path, folder):
    return _records(tf1pipe.QueuePipeline, path, None)


def queue_batches(path, folder):
    return _records(tf1pipe.QueuePipeline, path, 512)


def iterator_batches(path, folder):
    return _records(tf1pipe.IteratorPipeline, path, 512)
