"""Edit a source file for its owner to keep: whatever is not edited stays as it is, byte for byte."""

from __future__ import annotations

import codecs
import difflib
import re
from typing import Sequence

from tf1pipe.rewrite.source import Source
from tf1pipe.rewrite.syntax import Call, ancestors, contains, end, start, statement_of, statements_in, text, variables
from tf1pipe.rewrite.tree import Node, first_leaf, walk


class Editor(Source):
    """New lines are given without indentation. They get that of their place, and the file's own line breaks."""

    def __init__(self, path: str, data: bytes, decoded: str, encoding: str) -> None:
        try:
            super().__init__(decoded, path, encoding=encoding, inherited=frozenset({"print_function"}))
        except SyntaxError:
            super().__init__(decoded, path, encoding=encoding)
        self._data = data
        self._insertions: dict[int, str] = {}
        self._new_names: set[str] = set()
        self._imported: set[str] = set()

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def lines_of(self, node: Node) -> range:
        return range(self.line_of(start(node)), self.line_of(end(node) - 1) + 1)

    def first_line(self, node: Node) -> int:
        return self.line_of(start(node))

    def one_expression(self, call: Call) -> str:
        """A call's text, fit to stand on its own even if it owed its line breaks to brackets round it."""
        written = self.text[slice(*call.span)]
        breaks = any("\n" in first_leaf(part).prefix for part in call.chain.children[1 : call.position + 1])
        return f"({written})" if breaks else written

    def fresh_name(self, wanted: str) -> str:
        """A name that the file does not use yet."""
        used = self._new_names | variables(self.tree)
        name, number = wanted, 1
        while name in used:
            number += 1
            name = f"{wanted}{number}"
        self._new_names.add(name)
        return name

    def margin(self, node: Node) -> str:
        """The indentation of the line on which a node starts, as it is written."""
        line = self.text[self.line_start(start(node)) : start(node)]
        return line[: len(line) - len(line.lstrip())].split("\f")[-1]

    def insert(self, offset: int, new: str) -> None:
        """Several insertions at one place come out in the order in which they were made."""
        self._insertions[offset] = self._insertions.get(offset, "") + new

    def add_before(self, statement: Node, lines: Sequence[str]) -> None:
        """Above the statement, and above the comment that introduces it."""
        if not self.starts_line(statement):
            self.insert(start(statement), "".join(f"{line}; " for line in lines))
            return
        offset, margin = self.line_start(start(statement)), self.margin(statement)
        while offset and self.text.startswith(f"{margin}#", self.line_start(offset - 1)):
            above = self.line_start(offset - 1)
            if self.line_of(above) <= 2 and re.match(r"#!|#.*coding[:=]", self.text[above:offset]):
                break  # these count only at the top
            offset = above
        self.insert(offset, "".join(f"{margin}{line}\n" for line in lines))

    def add_after(self, statement: Node, lines: Sequence[str]) -> None:
        line = statement.parent
        is_inline = line.kind == "simple_stmt" and (
            statements_in(line)[-1] is not statement or not self.starts_line(line)
        )
        if is_inline:
            self.insert(end(statement), "".join(f"; {line}" for line in lines))
        else:
            self.insert(self.line_end(statement), "".join(f"{self.margin(statement)}{line}\n" for line in lines))

    def add_import(self, line: str) -> None:
        """After the first of the file's imports that may have others before it, unless it is there already."""
        imports = [one for one in statements_in(self.tree) if one.kind in ("import_name", "import_from")]
        if line in self._imported or line in map(text, imports):
            return
        self._imported.add(line)
        futures = [one for one in imports if "__future__" in text(one)]
        if imports:
            self.add_after((futures[-1:] or imports)[0], [line])
        else:
            self.add_before(next(one for one in statements_in(self.tree) if one.kind != "STRING"), [line])

    def remove(self, statement: Node) -> None:
        """Take out a simple statement. A comment beside it stays."""
        is_alone = len(statements_in(statement.parent)) == 1 and self.starts_line(statement)
        body = statement.parent.parent
        if not is_alone or len(statements_in(body)) == 1:
            self.replace(statement, "pass")
            return
        comment = self.text[end(statement) : self.line_end(statement)].lstrip("; \t")
        kept = self.margin(statement) + comment if comment.startswith("#") else ""
        self.replace_span(self.line_start(start(statement)), self.line_end(statement), kept)

    def guard(self, statements: Sequence[Node], finally_lines: Sequence[str]) -> None:
        """Put neighbouring statements in a ``try`` with these lines as its ``finally``."""
        margin, step = self.margin(statements[0]), self.step(statements[0])
        self.add_before(statements[0], ["try:"])
        first, last = self.line_start(start(statements[0])), self.line_end(statements[-1])
        strings = [(leaf.start, leaf.end) for leaf in self.nodes("STRING") if "\n" in leaf.value]
        for line in re.compile(r"(?m)^[ \t]*(?=\S)").finditer(self.text, first, last):
            if not any(opening < line.start() < closing for opening, closing in strings):
                self.insert(min(line.start() + len(margin), line.end()), step)
        self.insert(last, f"{margin}finally:\n" + "".join(f"{margin}{step}{line}\n" for line in finally_lines))

    def replace_call(self, call: Call, new: str) -> None:
        """A comment among the arguments moves to a line above, unless the new text has it."""
        leaves = [leaf for leaf in walk(call.chain) if not leaf.children and call.span[0] < leaf.start < call.span[1]]
        comments = [comment for leaf in leaves for comment in re.findall("#.*", leaf.prefix) if comment not in new]
        if comments and self.starts_line(call.statement):
            self.add_before(call.statement, comments)
        self.replace_span(*call.span, new)

    def pass_argument(self, call: Call, keyword: str, position: int | None, value: str) -> None:
        given = call.argument(keyword, position)
        if given is not None:
            self.replace(given, value)
        elif call.arguments:
            self.insert(end(call.arguments[-1]), f", {keyword}={value}")
        else:
            self.insert(start(call.brackets) + 1, f"{keyword}={value}")

    def drop_argument(self, call: Call, keyword: str, position: int | None) -> None:
        given = call.argument(keyword, position)
        if given is None:
            return
        at, argument = next(pair for pair in enumerate(call.arguments) if contains(pair[1], given))
        is_last = at == len(call.arguments) - 1
        if argument is given and not is_last:  # those after it must keep their positions
            self.replace(given, "None")
        elif at:
            self.replace_span(end(call.arguments[at - 1]), end(argument), "")
        else:
            self.replace_span(start(argument), call.span[1] - 1 if is_last else start(call.arguments[1]), "")

    def edited(self) -> bytes:
        """The file's new contents. Call it once, after all edits."""
        if not self._edits and not self._insertions:
            return self._data
        for offset, new in self._insertions.items():
            self.replace_span(offset, offset, new)
        mark = codecs.BOM_UTF8 if self._data.startswith(codecs.BOM_UTF8) else b""
        stored = self._data[len(mark) :].splitlines(keepends=True)
        old, new_lines = self.text.split("\n")[:-1], self.rewritten().text.split("\n")[:-1]
        breaks = [line[len(line.rstrip(b"\r\n")) :] for line in stored]
        usual = max((b"\n", b"\r\n", b"\r"), key=breaks.count)
        lines = []
        for kind, first, last, begin, stop in difflib.SequenceMatcher(None, old, new_lines, False).get_opcodes():
            if kind == "equal":
                lines += [line if ending else line + usual for line, ending in zip(stored[first:last], breaks[first:])]
            else:
                lines += [line.encode(self.encoding, "surrogateescape") + usual for line in new_lines[begin:stop]]
        data = mark + b"".join(lines)
        return data if breaks[-1] else data[: -len(usual)]

    def step(self, statement: Node) -> str:
        """One level of indentation, as near this statement."""
        suites = [*(above for above in ancestors(statement) if above.kind == "suite"), *self.nodes("suite")]
        for suite in suites:
            inner, outer = self.margin(statements_in(suite)[0]), self.margin(statement_of(suite.parent))
            if inner.startswith(outer) and inner != outer:
                return inner[len(outer) :]
        return "    "

    def starts_line(self, node: Node) -> bool:
        return not self.text[self.line_start(start(node)) : start(node)].strip()

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, node: Node) -> int:
        return self.text.index("\n", end(node)) + 1
