"""What the tests of ``convert --relabel`` share."""

import os
from pathlib import Path

from tests.data import folder_bytes, lines, picture, raw, read_features, read_payloads, write

NAMES = ["cat", "big dog", "eel"]
RELABEL = ["convert", "in", "--relabel", "list.txt", "-o", "out"]


def animals(path="in", numbers=range(1, 7)):
    """Record n, from 1, holds ``picture(n)``. The classes take turns."""
    made = [{**raw(picture(n), (n - 1) % 3), "label_text": NAMES[(n - 1) % 3], "id": n} for n in numbers]
    return write(path, made)


def labelled(labels, **more):
    """A record for each label. Each further argument is a key, with a value for each record."""
    made = [raw(picture(at), label) for at, label in enumerate(labels)]
    return write("in", [{**one, **{key: more[key][at] for key in more}} for at, one in enumerate(made)])


def save(text, path="list.txt", encoding="utf-8"):
    Path(path).write_bytes(text.encode(encoding))


def edit(changes, path="dump/labels.txt", to="list.txt"):
    """``changes`` gives the new words by the line's number, or None to remove it."""
    kept = []
    for number, line in enumerate(lines(path), 1):
        if number not in changes:
            kept.append(line)
        elif changes[number] is not None:
            kept.append(f"{line.split()[0]} {changes[number]}")
    save("".join(f"{line}\n" for line in kept), to)


def changes(before="in", after="out"):
    """The keys that differ, by the record's number; None if it is gone. The others must be equal byte for byte."""
    old, new = (list(zip(read_features(path), read_payloads(path))) for path in (before, after))
    found = {}
    for number, (features, payload) in enumerate(old, 1):
        if not new or new[0][0]["image_raw"] != features["image_raw"]:
            found[number] = None
            continue
        new_features, new_payload = new.pop(0)
        assert new_features.keys() == features.keys()
        if new_payload != payload:
            found[number] = {key: value for key, value in new_features.items() if value != features[key]}
    assert not new
    return found


def refusal(cli, *command, status=1):
    """The message of a command that must fail, and leave the working folder as it was."""
    before = folder_bytes("."), sorted(os.listdir())
    result = cli(*command, status=status)
    assert (folder_bytes("."), sorted(os.listdir())) == before and not result.out
    return result.err
