"""The user's files, and who calls whom in them."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path
from typing import Any, Collection, Iterator, Mapping, Sequence

from tf1pipe.migrate.pipelines import Refusal, Stage
from tf1pipe.migrate.writing import blocks, names
from tf1pipe.migrate.writing.drafts import Draft, Version, draft_of, refusal
from tf1pipe.observe.events import Site
from tf1pipe.revive import overlay
from tf1pipe.revive.project import project_path
from tf1pipe.rewrite.syntax import Call, ancestors, calls, text
from tf1pipe.rewrite.tree import Node, attribute_name, is_target, word


class CallerLeftBehind(Exception):
    """A call that this run did not reach cannot be ported, so it needs its function as it was."""

    def __init__(self, site: Site, cause: Refusal) -> None:
        super().__init__(site, cause)
        self.site = site
        self.cause = cause


class Project:
    """``simplified`` files stand in for the user's. The calls at ``left`` are not to be ported."""

    def __init__(self, stages: Sequence[Stage], simplified: Mapping[str, Version], left: Collection[Site]) -> None:
        self.drafts: dict[str, Draft] = {}
        self._stages = stages
        self._simplified = simplified
        self._left = left
        self._run_files = sorted({os.path.realpath(site.file) for stage in stages for site in stage.stack})
        self._files = _python_files(self._run_files)
        self._callees: dict[int, Node | None] = {}
        self._callers: dict[int, list[Call]] = {}

    def draft(self, file: str) -> Draft:
        path = os.path.realpath(file)
        if path not in self.drafts:
            if file.lower().endswith(".ipynb") or not os.path.isfile(path):
                raise Refusal(Site(file, 1), "the code is in a notebook, and only source files can be patched")
            try:
                self.drafts[path] = Draft(path, self._simplified.get(path) or Version(overlay.read(path)))
            except SyntaxError as error:
                raise Refusal(Site(file, error.lineno or 1), "the parser does not know this syntax") from None
        return self.drafts[path]

    def run_drafts(self) -> list[Draft]:
        return [self.draft(file) for file in self._run_files if file.endswith(".py")]

    def attribute_reads(self, name: str) -> list[Node]:
        """Where any of the files reads an attribute of this name, whatever the object."""
        trailers = [one for draft in self._naming(name) for one in draft.editor.nodes("trailer")]
        named = [one for one in trailers if attribute_name(one) == name]
        return [one for one in named if one.next_sibling is not None or not is_target(one.parent)]

    def is_reached(self, call: Call) -> bool:
        return any(is_at(call, site) for stage in self._stages for site in stage.stack)

    def call_of(self, stage: Stage) -> Call:
        found = [call for call in calls(self.draft(stage.site.file).tree, stage.kind) if is_at(call, stage.site)]
        if not found:
            reason = f"`{stage.kind}` is called inside a library or by another name, so there is no call to rewrite"
            raise Refusal(stage.site, reason)
        if len(found) > 1:
            raise Refusal(stage.site, f"this statement calls `{stage.kind}` more than once; give each call its own")
        return found[0]

    def seen(self, call: Call, parameter: str) -> list[Any]:
        """The values that the run gave a parameter of a queue call, as ``Stage.options`` describes them."""
        stages = [stage for stage in self._stages if stage.kind == call.name and is_at(call, stage.site)]
        return [stage.options[parameter] for stage in stages]

    def callee(self, call: Call) -> Node | None:
        """The user's function that a call runs, as far as the source shows."""
        if id(call.brackets) not in self._callees:
            found = self._definition(call.chain.children[: call.position])
            is_class = found is not None and found.kind == "classdef"
            self._callees[id(call.brackets)] = _defined_in(found, "__init__") if is_class else found
        return self._callees[id(call.brackets)]

    def callers(self, function: Node) -> list[Call]:
        """Those that are to be ported with it."""
        return [call for call in self._all_callers(function) if draft_of(call.chain).site(call.chain) not in self._left]

    def other_uses(self, function: Node) -> list[Node]:
        """The calls that are left behind, and the places that pass the function on without calling it."""
        found = [call.chain for call in self._all_callers(function)]
        found = [chain for chain in found if draft_of(chain).site(chain) in self._left]
        name = name_of(function)
        for draft in self._naming(name):
            for leaf in (leaf for leaf in draft.editor.nodes("NAME") if leaf.value == name):
                value = leaf.parent.parent if word(leaf.prev_sibling) == "." else leaf
                is_called = leaf.next_sibling is not None and text(leaf.next_sibling).startswith("(")
                is_read = any(one.reads for one in names.mentions(value)) and not _is_imported(leaf)
                is_whole = value.kind == "power" or (value is leaf and leaf.parent.kind != "power")
                if is_read and is_whole and not is_called and self._definition(value.children or [value]) is function:
                    found.append(leaf)
        return found

    @contextlib.contextmanager
    def porting(self, caller: Call | None) -> Iterator[None]:
        """A refusal in here is final unless it comes of a call that the run did not reach."""
        try:
            yield
        except Refusal as cause:
            if caller is None or self.is_reached(caller):
                raise
            raise CallerLeftBehind(draft_of(caller.chain).site(caller.chain), cause) from None

    def reachable(self, nodes: Sequence[Node]) -> list[Call]:
        """The calls in some code, and in the user's functions that it calls or passes on."""
        found, waiting, seen = [], list(nodes), set()
        while waiting:
            node = waiting.pop(0)
            found += calls(node)
            functions = [self.callee(call) for call in calls(node)]
            functions += [self._named(one.path, one.leaf) for one in names.mentions(node) if "." not in one.path]
            for function in functions:
                if function is not None and function.kind == "funcdef" and id(function) not in seen:
                    seen.add(id(function))
                    waiting.append(function)
        return found

    def _all_callers(self, function: Node) -> list[Call]:
        if id(function) not in self._callers:
            found = [call for draft in self._naming(name_of(function)) for call in calls(draft.tree)]
            self._callers[id(function)] = [call for call in found if self.callee(call) is function]
        return self._callers[id(function)]

    def _naming(self, name: str) -> list[Draft]:
        pattern = re.compile(rb"\b%s\b" % re.escape(name.encode()))
        return [self.draft(file) for file in self._files if pattern.search(overlay.read(file)) and self._parses(file)]

    def _parses(self, file: str) -> bool:
        """One that does not is no program, or none that a patch could break further."""
        try:
            self.draft(file)
        except (Refusal, UnicodeError, LookupError):
            return False
        return True

    def _definition(self, parts: Sequence[Node]) -> Node | None:
        """The function or class that an expression stands for."""
        if len(parts) == 1:
            return self._named(word(parts[0]), parts[0])
        owner, name = names.path_of(*parts[:-1]), text(parts[-1]).lstrip(".")
        draft = draft_of(parts[0])
        imported = _imports(draft).get(names.root(owner))
        holder = self._named(owner, parts[0]) if owner and "." not in owner else None
        if holder is not None:
            return _defined_in(holder, name)
        if imported:
            module = self._module(imported + owner[len(names.root(owner)) :], draft)
            return self._exported(module, name) if module else None
        own = next((one for one in ancestors(parts[0]) if one.kind == "classdef"), None)
        method = _defined_in(own, name) if own is not None and owner in ("self", "cls") else None
        return method or self._only_method(name, draft)

    def _only_method(self, name: str, caller: Draft) -> Node | None:
        """The type of an object is unknown, so go by the method's name, among the classes that the run used."""
        classes = [one for draft in self.run_drafts() for one in draft.editor.nodes("classdef")]
        methods = [method for method in (_defined_in(one, name) for one in classes) if method is not None]
        if len(methods) != 1:
            return None
        home = draft_of(methods[0])
        is_known = caller.path in self._run_files or Path(home.path).stem in caller.editor.text
        return methods[0] if is_known else None

    def _named(self, name: str, at: Node) -> Node | None:
        for scope in (one for one in ancestors(at) if one.kind == "funcdef"):
            if name in names.locals_of(scope):
                return _defined_in(scope, name)
        return self._exported(draft_of(at), name) if name else None

    def _exported(self, draft: Draft, name: str, seen: tuple[str, ...] = ()) -> Node | None:
        found = _defined_in(draft.tree, name)
        imports = _imports(draft)
        sources = [imports[name]] if name in imports else [f"{key[:-1]}{name}" for key in imports if key.endswith("*")]
        for source in sources:
            home, _, original = source.rpartition(".")
            module = self._module(home, draft) if found is None and draft.path not in seen else None
            if module:
                found = self._exported(module, original, (*seen, draft.path))
        return found

    def _module(self, dotted: str, importer: Draft) -> Draft | None:
        """Of the files that could be meant, the one beside the importer, or else one that the run used."""
        stem = dotted.strip(".").replace(".", os.sep)
        endings = (f"{os.sep}{stem}.py", os.path.join(os.sep, stem, "__init__.py"))
        beside = [os.path.dirname(importer.path) + ending for ending in endings]
        fitting = [file for file in self._files if file.endswith(endings)]
        fitting.sort(key=lambda file: (file not in beside, file not in self._run_files, len(file)))
        return self.draft(fitting[0]) if fitting and self._parses(fitting[0]) else None


def is_at(call: Call, site: Site) -> bool:
    draft = draft_of(call.chain)
    return os.path.realpath(site.file) == draft.path and draft.is_at(call, site.line)


def name_of(function: Node) -> str:
    """The name by which it is called."""
    name = function.children[1].value
    return blocks.owner_of(function).children[1].value if name == "__init__" else name


def bound(call: Call, function: Node) -> dict[str, Node]:
    """The arguments of a call by their parameters. Those that ``*`` or ``**`` stands for are left out."""
    wanted = names.parameters(function)
    decorators = text(function.prev_sibling) if function.parent.kind == "decorated" else ""
    if blocks.owner_of(function).kind == "classdef" and "staticmethod" not in decorators:
        wanted = wanted[1:]
    return bound_to(call, [leaf.value for leaf in wanted if word(leaf.prev_sibling) not in ("*", "**")])


def bound_to(call: Call, parameters: Sequence[str]) -> dict[str, Node]:
    starred = [at for at, argument in enumerate(call.arguments) if text(argument).startswith("*")]
    known = starred[0] if starred else len(parameters)
    given = {name: call.argument(name, at if at < known else None) for at, name in enumerate(parameters)}
    return {name: value for name, value in given.items() if value is not None}


def require_plain_arguments(call: Call) -> None:
    if any(text(argument).startswith("*") for argument in call.arguments):
        raise refusal(call.chain, f"the arguments of `{call.name}` come from `*` or `**`; write them out")


def _defined_in(scope: Node, name: str) -> Node | None:
    statements = blocks.simple_statements(blocks.body_of(scope))
    definitions = [one.children[-1] if one.kind == "decorated" else one for one in statements]
    named = [one for one in definitions if one.kind in ("funcdef", "classdef") and one.children[1].value == name]
    return named[-1] if named else None


def _is_imported(leaf: Node) -> bool:
    return any(one.kind.startswith("import_") for one in ancestors(leaf))


def _imports(draft: Draft) -> dict[str, str]:
    """The dotted name that each imported one stands for. ``from a import *`` is under ``a.*``."""
    if not hasattr(draft.tree, "imports"):
        found = draft.tree.imports = {}
        for node in draft.editor.nodes("import_name", "import_from"):
            words = " ".join(re.sub(r"#.*|[()\\]", " ", text(node)).split())
            home, _, listed = words.replace("from ", "", 1).rpartition("import ")
            prefix = f"{home.strip()}." if home else ""
            for dotted, _, alias in (part.strip().partition(" as ") for part in listed.split(",")):
                if dotted == "*":
                    found[f"{prefix}*"] = prefix
                else:
                    found[alias or names.root(dotted)] = prefix + (dotted if alias else names.root(dotted))
    return draft.tree.imports


def _python_files(run_files: Sequence[str]) -> list[str]:
    """Those in and below the folders of the run's files, and in the working folder."""
    found = {*filter(os.path.isfile, run_files), *map(str, Path.cwd().glob("*.py"))}
    for top in {os.path.dirname(file) for file in run_files}:
        for folder, below, files in os.walk(top):
            below[:] = [] if "pyvenv.cfg" in files else [name for name in below if not name.startswith(".")]
            found.update(os.path.join(folder, name) for name in files if name.endswith(".py"))
    readable = (file for file in found if os.access(file, os.R_OK) and (file in run_files or project_path(file)))
    return sorted(set(map(os.path.realpath, readable)))
