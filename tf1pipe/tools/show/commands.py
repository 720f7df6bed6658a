"""Commands that a page offers, written so that they can be pasted into a shell."""

from __future__ import annotations

import os
import re
import shlex
from typing import NamedTuple, Sequence

from tf1pipe.errors import without_credentials


class Commands(NamedTuple):
    """Other pages from the same files, read in the same way."""

    start: str  # what every command begins with
    output: str
    lacks_credentials: bool
    readable: int | None  # how many records come before damage, if there is any

    @classmethod
    def of(
        cls, files: Sequence[str], flags: Sequence[tuple[str, str | None]], output: str, readable: int | None
    ) -> Commands:
        """``flags`` are those that say how to read the files, each with its value if it takes one."""
        given = [*files, *(value for _, value in flags if value)]
        names = [f"./{name}" if name.startswith("-") else without_credentials(name) for name in files]
        options = [flag if value is None else _option(flag, without_credentials(value)) for flag, value in flags]
        start = " ".join(["tf1pipe show", *map(_quoted, names), *options])
        return cls(start, output, any(word != without_credentials(word) for word in given), readable)

    def for_class(self, name: str, first: int) -> str:
        """What follows :attr:`start`. ``first`` is the position of a record of the class."""
        if not _can_be_typed(name):
            return self.for_records(str(first + 1))
        sound = "" if self.readable is None else f" --records 1-{self.readable}"
        return f"{_option('--label', name)}{sound} {self._output_for('label-' + name)}"

    def for_records(self, numbers: str, subject: str = "") -> str:
        """``subject`` names the new page."""
        return f"--records {numbers} {self._output_for(subject or 'records-' + numbers)}"

    def _output_for(self, subject: str) -> str:
        """A name beside the page, which itself stays."""
        slug = re.sub(r"\W+", "-", subject)[:30].rstrip("-")
        folder, name = os.path.split(os.path.splitext(self.output)[0])
        path = os.path.join(folder, f"{name[:30]}-{slug}.html")
        return "-o " + _quoted(f"./{path}" if path.startswith("-") else path)


def _can_be_typed(name: str) -> bool:
    """No argument can hold a NUL, and argparse takes two dashes for itself."""
    return "\0" not in name and name != "--"


def _option(flag: str, value: str) -> str:
    return flag + ("=" if value.startswith("-") else " ") + _quoted(value)


def _quoted(word: str) -> str:
    """What a page cannot show as it is, such as a line end, is spelt in the escapes of bash and zsh."""
    if word.isprintable():
        return shlex.quote(word)
    data = word.encode("utf-8", "surrogateescape")
    return "$'" + re.sub(rb"[^\w ./-]", lambda match: b"\\x%02x" % match[0][0], data).decode() + "'"
