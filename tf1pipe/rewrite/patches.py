"""New contents for some source files, and the unified diff that leads to them."""

from __future__ import annotations

import difflib
import io
import os
import re
import shlex
from pathlib import Path
from typing import Mapping, NamedTuple


class Change(NamedTuple):
    """Lines that give way to others. They count from 1, and an empty range still says where."""

    old: range
    new: range


def changes(old: bytes, new: bytes) -> list[Change]:
    opcodes = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines(), autojunk=False).get_opcodes()
    return [Change(range(a + 1, b + 1), range(c + 1, d + 1)) for kind, a, b, c, d in opcodes if kind != "equal"]


def lines_after(line: int, made: list[Change]) -> range:
    """Where a line is after the changes: one line if it was kept, and otherwise all that stand in its place."""
    shift = 0
    for change in made:
        if line in change.old:
            return change.new
        if change.old.stop <= line:
            shift = change.new.stop - change.old.stop
    return range(line + shift, line + shift + 1)


class Patch:
    """``contents`` are by real path, since neither ``patch`` nor ``git apply`` goes through a link."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}
        self._originals: dict[str, bytes] = {}

    def extended(self, contents: Mapping[str, bytes]) -> Patch:
        patch = Patch()
        patch.contents = {**self.contents, **contents}
        patch._originals = {**{path: Path(path).read_bytes() for path in contents}, **self._originals}
        return patch

    def folder(self) -> str:
        """Where it applies: the working folder or, as those programs refuse ``..``, the one that holds its files."""
        here = os.getcwd()
        shared = os.path.commonpath([os.path.dirname(path) for path in self.contents])
        return here if os.path.commonpath([here, shared]) == here else shared

    def command(self, path: str) -> str:
        """The shell's words for applying it from that file."""
        elsewhere = "" if self.folder() == os.getcwd() else f" -d {shlex.quote(self.folder())}"
        return f"patch -p1{elsewhere} < {shlex.quote(path)}"

    def diff(self) -> bytes:
        """It has no ``diff --git`` line, which would make git take the names from the top of a repository."""
        lines: list[bytes] = []
        for path, data in sorted(self.contents.items()):
            name = os.fsencode(os.path.relpath(path, self.folder()))
            old, new = io.BytesIO(self._originals[path]).readlines(), io.BytesIO(data).readlines()
            lines += difflib.diff_bytes(difflib.unified_diff, old, new, _header(b"a/" + name), _header(b"b/" + name))
        return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def is_diff(path: str) -> bool:
    with open(path, "rb") as file:
        return bool(re.match(rb"diff -|--- .*\n\+\+\+ ", file.read(8192)))


def _header(name: bytes) -> bytes:
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], name)
    if escaped != name:
        return b'"' + escaped + b'"'
    return name + b"\t" if b" " in name else name  # without the tab, patch ends the name at its first space
