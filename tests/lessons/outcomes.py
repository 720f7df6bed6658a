"""What each lesson must print: the wrong result and the right one, whichever way the lesson is run."""

import re


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def after(output, start):
    (line,) = [line for line in output.splitlines() if line.startswith(start)]
    return line[len(start) :].strip()


def pairs(output, start):
    found = numbers(after(output, start))
    return list(zip(found[::2], found[1::2]))


def tensors(output):
    assert after(output, "image is").startswith("Tensor(")
    assert after(output, "wrong: label == 0 is") == "False"
    assert "Tensor" in after(output, "wrong: Pillow says")
    assert after(output, "graph:").endswith("-> DecodeRaw -> Reshape")
    assert after(output, "right: label_value == 0 is") == "True"
    assert after(output, "right: image_value is") == "ndarray (32, 32, 3) uint8"
    assert after(output, "first session, three runs:") == after(output, "second session, three runs:") == "[1, 2, 3]"


def tfrecord(output):
    sums = re.findall(r"(\w{8}) +its checksum; we compute (\w{8})", output)
    assert len(sums) == 2 and all(stored == computed for stored, computed in sums)
    assert re.findall(r"= +(\d+) bytes", output) == ["9", "3078", "3075", "3072"]
    assert re.findall(r"(\w+): (\d+)x\d+x3 has a (\d)-byte header.* gives (\d+) bytes for (\d+)", output) == [
        ("wrong", "4", "2", "46", "48"),
        ("wrong", "32", "3", "3071", "3072"),
        ("lucky", "128", "4", "49152", "49152"),
        ("wrong", "1024", "5", "3145729", "3145728"),
    ]
    assert re.findall(r"right: .*same bytes: (\w+)", output) == ["True"] * 4


def queues(output):
    assert after(output, "wrong: no record, only a") == "DeadlineExceededError"
    assert after(output, "wrong: file names in the queue:") == "0"
    assert after(output, "a runner waits to fill").startswith("input_producer")
    size = int(after(output, "right: label 1 from byte"))
    assert size > 3072
    assert after(output, "right: label 0 from byte") == "0"
    assert after(output, "right: label 2 from byte") == str(2 * size)


def coordinator(output):
    assert re.findall(r"OutOfRangeError after (\d+)", output) == ["20", "20", "40"]
    assert numbers(after(output, "wrong: a normal finish")) == [20]
    assert after(output, "right: join() raises").startswith("NotFoundError - smaple.tfrecords")
    assert after(output, "right: with the name corrected,") == "40 records"


def epochs(output):
    assert after(output, "wrong: 50 records,") == "20 different: ... 17 18 19 0 1 2 ..."
    assert "limit_epochs/epochs" in after(output, "join() raises")
    assert "wrong: 0 records" in output.splitlines()
    assert after(output, "global variables:") == "[]"
    assert "limit_epochs/epochs" in after(output, "local variables:")
    assert numbers(after(output, "right: one epoch:")) == list(range(20))
    assert after(output, "right: two epochs:") == "40 records"


def one_run(output):
    assert pairs(output, "wrong: two evals:") == [(0, 1), (2, 3), (4, 5), (6, 7)]
    # The two threads race, but their small queues cannot hold enough for the input to come round again.
    assert [picture == label for picture, label in pairs(output, "wrong: two batch calls:")] == [False] * 4
    assert pairs(output, "right: one run:") == pairs(output, "right: one batch call:") == [(n, n) for n in range(4)]


def batching(output):
    assert numbers(after(output, "wrong:")) == list(range(16))
    assert numbers(after(output, "right:")) == list(range(20))
    small, large = numbers(after(output, "min_after_dequeue=2:")), numbers(after(output, "min_after_dequeue=20:"))
    assert sorted(small) == sorted(large) == list(range(20))
    # A queue of capacity 4 cannot give a record more than three places early. The large pool is seeded and full.
    assert max(label - place for place, label in enumerate(small)) < 4
    assert max(label - place for place, label in enumerate(large)) >= 4
    assert after(output, "num_threads=1:") == "0 of 500 out of place; all there: True"
    assert after(output, "num_threads=4:").endswith("of 500 out of place; all there: True")


def pixels(output):
    size = re.search(r"raw: 3072 bytes.*encoded: (\d+) bytes, starting b'\\x89PNG'", output).group(1)
    assert numbers(after(output, "wrong: Input to reshape")) == [int(size), 3072]
    assert after(output, "right: (32, 32, 3) same pixels:") == "True"
    assert after(output, "wrong: shape").startswith("(32, 32, 1)")
    assert after(output, "right: shape") == "(32, 32) - a picture of size (32, 32)"
    assert 0 < numbers(after(output, "wrong: 100% white"))[0] < 50
    assert re.search(r"^@{16} +\.+@+\.+$", output, re.MULTILINE)


def cifar(output):
    assert numbers(after(output, "labels:")) == list(range(20))
    assert after(output, "wrong:").startswith("0 of 20 pictures match")
    assert after(output, "right:").startswith("20 of 20 pictures match")


def iterators(output):
    assert numbers(after(output, "one-shot:")) == [20, 0]
    assert after(output, "wrong: no record, only a") == "FailedPreconditionError"
    assert after(output, "right: first pass") == after(output, "right: second pass") == "20 records"
    assert numbers(after(output, "training:")) == list(range(15))
    assert numbers(after(output, "validation:")) == list(range(15, 20))


def tf_data(output):
    assert after(output, "wrong:") == "queues 16 records, tf.data 20; identical: False"
    assert after(output, "right: keep it:") == "queues 20 records, tf.data 20; identical: True"
    assert after(output, "right: drop it:") == "queues 16 records, tf.data 16; identical: True"
    assert after(output, "no files, with_queues:").startswith("ValueError")
    assert after(output, "no files, with_dataset:") == "0 records and no error"


OUTCOMES = {
    check.__name__.replace("_", "-"): check
    for check in [tensors, tfrecord, queues, coordinator, epochs, one_run, batching, pixels, cifar, iterators, tf_data]
}
