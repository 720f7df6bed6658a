"""A source file whose edits nest: text that has been edited can then be moved, or quoted in new text."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from tf1pipe.doctor.repair.aliases import known_alias
from tf1pipe.migrate.pipelines import Refusal
from tf1pipe.migrate.writing import blocks
from tf1pipe.observe.events import Site
from tf1pipe.revive.compiling import decode
from tf1pipe.rewrite.editing import Editor
from tf1pipe.rewrite.syntax import Call, ancestors, end, start, variables
from tf1pipe.rewrite.tree import Node, walk

WIDTH = 100  # of new lines, where there is a choice
_TAG = re.compile("\0([0-9]+)\0")
_STRING_OR_COMMENT = re.compile(r"""#.*|("{3}|'{3}|"|')(?s:\\.|[^\\])*?\1""")


class _Edit(NamedTuple):
    start: int
    end: int
    text: str
    leads: bool = False  # it is a line of its own, and no part of the text that starts there
    reach: int = 0  # the end of the statement that such a line was taken out of


class Version(NamedTuple):
    """A file's contents, which may have been simplified."""

    data: bytes
    origins: Sequence[range] = ()  # for each line, the user's lines that it stands for; none if it is the user's file


class Draft:
    def __init__(self, path: str, version: Version) -> None:
        self.path = path
        self.version = version
        self.editor = Editor(path, version.data, *decode(version.data))
        self.tree = self.editor.tree
        self.tree.draft = self
        self._edits: list[_Edit] = []
        self._new_names: dict[int, set[str]] = {}

    @property
    def is_edited(self) -> bool:
        return bool(self._edits or self.version.origins)

    def site(self, node: Node) -> Site:
        return Site(self.path, self._origin(start(node), end(node)).start)

    def is_at(self, call: Call, line: int) -> bool:
        """Whether Python may give this line of the user's for a call. Its versions differ on one that is wrapped."""
        return line in self._origin(*call.span)

    def fresh_name(self, scope: Node, *wanted: str) -> str:
        """The first of these names that is free in a function or file, or else the first with a number."""
        new = self._new_names.setdefault(id(scope), set())
        used = new | variables(scope)
        numbered = (f"{wanted[0]}{number}" for number in range(2, len(used) + 3))
        name = next(name for name in (*wanted, *numbered) if name not in used)
        new.add(name)
        return name

    def text(self, first: int, last: int) -> str:
        """Some of the file, with the edits so far."""
        return self._rendered(first, last, self._inside(first, last))

    def quote(self, node: Node) -> str:
        """An expression, fit to stand anywhere, and on one line if it can be."""
        written = self.text(start(node), end(node))
        if "\n" not in written:
            return written
        joined = re.sub(r"\s*\\?\n\s*", " ", re.sub(r"(?<=[(\[{])\s*\n\s*|\s*\n\s*(?=[)\]}])", "", written))
        if len(joined) <= WIDTH - 30 and not _spans(written, "#") and not _spans(written, "\n"):
            return joined
        breaks = [leaf for leaf in list(walk(node))[1:] if not leaf.children and "\n" in leaf.prefix]
        is_bare = any(not _is_bracketed(leaf, node) for leaf in breaks if leaf.start > start(node))
        return f"({written})" if is_bare else written

    def replace_span(self, first: int, last: int, new: str) -> None:
        """The edits inside it are dropped, so quote them first."""
        inside = {id(edit) for edit in self._inside(first, last)}
        self._edits = [edit for edit in self._edits if id(edit) not in inside] + [_Edit(first, last, new)]

    def replace(self, node: Node, new: str) -> None:
        self.replace_span(start(node), end(node), new)

    def replace_call(self, call: Call, new: str, lines: Sequence[str] = ()) -> None:
        """``lines`` go above its statement. So do the comments among its arguments, unless the new text has them."""
        written = self.text(*call.span)
        comments = [written[first:last] for first, last in _spans(written, "#")]
        lost = [comment for comment in comments if not any(comment in line for line in (new, *lines))]
        self.add_before(blocks.statement_at(call.chain), [*lost, *lines])
        self.replace_span(*call.span, new)

    def add_before(self, statement: Node, lines: Sequence[str]) -> None:
        """Below the comment that introduces the statement."""
        self.require_own_line(statement)
        offset = self.editor.line_start(start(statement))
        self._edits.append(_Edit(offset, offset, self.laid_out(lines, statement), leads=True, reach=end(statement)))

    def require_own_line(self, statement: Node) -> None:
        if not self.editor.starts_line(statement):
            raise refusal(statement, "the statement shares a line with the header above it; give it a line of its own")

    def add_after(self, statement: Node, lines: Sequence[str]) -> None:
        self.require_own_line(statement)
        self.insert(self.editor.line_end(statement), self.laid_out(lines, statement))

    def insert(self, offset: int, lines: str) -> None:
        self._edits.append(_Edit(offset, offset, lines, leads=True))

    def laid_out(self, lines: Sequence[str], statement: Node) -> str:
        """In a line, ``\\t`` at the start is a level of indentation, and ``\\v`` starts another line."""
        margin, step = self.editor.margin(statement), self.editor.step(statement)
        lines = [part for line in lines for part in line.split("\v")]
        indented = [re.sub(r"^\t+", lambda tabs: step * len(tabs[0]), line) for line in lines]
        return "".join(f"{margin}{line}\n" if line else "\n" for line in indented)

    def opening(self, statement: Node) -> int:
        """Where the comments and empty lines above a statement start."""
        above = [one for one in blocks.neighbours(statement) if start(one) < start(statement)]
        if above:
            return self.editor.line_end(above[-1])
        is_in_suite = statement.parent.kind == "suite"
        return statement.parent.children[0].end if is_in_suite else self.editor.line_start(start(statement))

    def cut(self, statement: Node, margin: str) -> str:
        """Take out a statement with its comments, and return those lines with another margin."""
        first, last = self.opening(statement), self.editor.line_end(statement)
        written = self.text(first, last)
        self.replace_span(first, last, "")
        strings = _spans(written, "\n")

        def indent(line: re.Match[str]) -> str:
            return line[0] if any(a < line.start() < b for a, b in strings) else margin

        return re.sub(rf"(?m)^(?:{self.editor.margin(statement)})?(?=.*\S)", indent, written)

    def dedent(self, loop: Node) -> None:
        """Keep only the body of a loop."""
        body = blocks.clauses(loop)[0].body
        self.require_own_line(body[0])
        first, last = self.opening(body[0]), self.editor.line_end(loop)
        self.replace_span(self.editor.line_start(start(loop)), first, "")
        strings = _spans(self.editor.text[first:last], "\n")
        for line in re.compile(rf"(?m)^{self.editor.margin(body[0])}").finditer(self.editor.text, first, last):
            if not any(a < line.start() - first < b for a, b in strings):
                self.replace_span(*line.span(), self.editor.margin(loop))

    def rewrite(self, statement: Node, lines: Sequence[str]) -> None:
        """Put lines in the place of a simple statement. The comments in it and beside it go above them."""
        self.require_own_line(statement)
        first, last = self.editor.line_start(start(statement)), self.editor.line_end(statement)
        written = self.text(first, last)
        comments = [written[a:b] for a, b in _spans(written, "#")]
        lost = [comment for comment in comments if not any(comment in line for line in lines)]
        self.replace_span(first, last, self.laid_out([*lost, *lines], statement))

    def remove(self, statement: Node) -> None:
        self.rewrite(statement, ["pass"] if len(blocks.neighbours(statement)) == 1 else [])

    def duplicate(self, definition: Node) -> None:
        """Keep a function as it was, and put its edited text after it."""
        first, last = self.editor.line_start(start(definition)), self.editor.line_end(definition)
        gap = "\n" if self.editor.margin(definition) else "\n\n"
        self.replace_span(first, last, self.editor.text[first:last] + gap + self.text(first, last))

    def finish(self) -> tuple[bytes, dict[int, int]]:
        """The new contents, and the line of each ``tag``."""
        tagged = self._rendered(0, len(self.editor.text), self._edits)
        lines = {int(found[1]): tagged.count("\n", 0, found.start()) + 1 for found in _TAG.finditer(tagged)}
        self.editor.replace_span(0, len(self.editor.text), _TAG.sub("", tagged))
        return self.editor.edited(), lines

    def next_version(self) -> Version:
        """With the edits so far, for another draft to start from."""
        pieces, position = [], 0
        for edit in [*sorted(self._edits, key=_place), _Edit(len(self.editor.text), len(self.editor.text), "")]:
            for kept in re.compile(r".*\n|.+").finditer(self.editor.text, position, edit.start):
                pieces.append((kept[0], self._origin(*kept.span())))
            origin = self._origin(edit.start, max(edit.end, edit.reach)) if edit.text else range(0)
            pieces += [(line, origin) for line in re.findall(r".*\n|.+", edit.text)]
            position = edit.end
        origins: list[range] = []
        lines: list[int] = []
        for piece, origin in pieces:
            lines += origin
            if piece.endswith("\n"):
                origins.append(range(min(lines), max(lines) + 1))
                lines = []
        return Version(self.finish()[0], origins)

    def _origin(self, first: int, last: int) -> range:
        """The user's lines for some of the text."""
        top, bottom = self.editor.line_of(first), self.editor.line_of(max(first, last - 1))
        origins = self.version.origins[top - 1 : bottom] or [range(top, bottom + 1)]
        return range(min(one.start for one in origins), max(one.stop for one in origins))

    def _inside(self, first: int, last: int) -> list[_Edit]:
        within = [edit for edit in self._edits if first <= edit.start and edit.end <= last]
        return [edit for edit in within if not (edit.leads and edit.start in (first, last))]

    def _rendered(self, first: int, last: int, edits: list[_Edit]) -> str:
        pieces, position = [], first
        for edit in sorted(edits, key=_place):
            if edit.start < position:
                site = Site(self.path, self._origin(edit.start, edit.end).start)
                raise Refusal(site, "two pipelines share this statement; give each a statement of its own")
            pieces += [self.editor.text[position : edit.start], edit.text]
            position = edit.end
        return "".join(pieces) + self.editor.text[position:last]


def draft_of(node: Node) -> Draft:
    return [node, *ancestors(node)][-1].draft


def refusal(node: Node, reason: str) -> Refusal:
    return Refusal(draft_of(node).site(node), reason)


def tensorflow(node: Node) -> str:
    """How the file of a node spells TensorFlow 1."""
    alias = known_alias(draft_of(node).editor)
    if alias is None:
        raise refusal(node, "the file has no `import tensorflow`, which the new lines need")
    return alias


def quote(node: Node) -> str:
    return draft_of(node).quote(node)


def operand(node: Node) -> str:
    """As ``quote``, and fit to stand beside ``+`` or after ``not``."""
    binds_tightly = not node.children or node.kind in ("power", "atom", "term", "arith_expr", "factor")
    return quote(node) if binds_tightly else f"({quote(node)})"


def fresh_name(at: Node, *wanted: str) -> str:
    """For a new variable among the statements that hold a node."""
    return draft_of(at).fresh_name(blocks.owner_of(at), *wanted)


def tag(number: int) -> str:
    """Invisible in the end, it lets ``finish`` say on which line some new text has come to be."""
    return f"\0{number}\0"


def _place(edit: _Edit) -> tuple[int, int]:
    return edit.start, edit.end


def _spans(code: str, kind: str) -> list[tuple[int, int]]:
    """Of the comments for ``#``, and of the strings of several lines for a line break."""
    found = _STRING_OR_COMMENT.finditer(code)
    return [one.span() for one in found if (not one[1] if kind == "#" else "\n" in one[0])]


def _is_bracketed(leaf: Node, outer: Node) -> bool:
    holders = [one for one in ancestors(leaf) if start(one) >= start(outer) and end(one) <= end(outer)]
    brackets = [one for one in holders if one.kind in ("atom", "trailer") and one.children[0].value in "([{"]
    return any(start(one) < leaf.start for one in brackets)
