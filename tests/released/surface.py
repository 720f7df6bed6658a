"""The public surface as a list of facts, one a line. A release may add facts, and may never lose one.

``python -m tests.released.surface > tests/released/COMMIT.txt`` pins a release.
"""

import argparse
import importlib
import inspect
import io
import json
import os
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

import tf1pipe
from tests.data import encoded, example, picture, tutorial, write
from tf1pipe.cli import COMMANDS, main

_PROTOCOLS = ("__enter__", "__exit__", "__iter__", "__next__", "__getitem__")
# Objects whose keys come from the user's data.
_BY_USERS_KEY = ("features", "feature_lists", "context", "histogram", "names", "formats", "class_names")


def library():
    for module in (tf1pipe, tf1pipe.graph):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path
            if inspect.isclass(value):
                yield from _class(path, value)
            elif callable(value):
                yield from _parameters(path, value)


def _class(path, kind):
    for base in kind.__mro__[1:]:
        if base.__module__ == "builtins" or base.__name__ in tf1pipe.__all__:
            yield f"{path} is a {base.__name__}"
    own = {name for base in kind.__mro__ if base.__module__.startswith("tf1pipe") for name in vars(base)}
    if "__init__" in own and kind is not tf1pipe.Record:  # only a reader makes records
        yield from _parameters(path, kind)
    for name in sorted(own):
        if not name.startswith("_") or name in _PROTOCOLS:
            yield f"{path}.{name}"
        if not name.startswith("_") and inspect.isroutine(getattr(kind, name)):
            yield from _parameters(f"{path}.{name}", getattr(kind, name))


def _parameters(path, function):
    parameters = inspect.signature(function).parameters.values()
    required = [one.name for one in parameters if one.default is one.empty and not one.kind.name.startswith("VAR")]
    yield f"{path} requires ({', '.join(required)})"
    for position, one in enumerate(parameters):
        if one.kind is one.VAR_KEYWORD:
            yield f"{path} takes further keywords"
        elif one.kind is one.POSITIONAL_OR_KEYWORD:
            yield f"{path} takes {one.name} at position {position}"
        if one.default is not one.empty:
            yield f"{path} takes {one.name}={one.default!r}"


def commands():
    for command in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        importlib.import_module(f"tf1pipe.cli.{command}_command").add_arguments(parser)
        required = [action.option_strings[-1] for action in parser._actions if action.option_strings if action.required]
        yield f"{command} requires ({', '.join(required)})"
        for action in parser._actions:
            for flag in action.option_strings:
                yield f"{command} {flag} nargs={action.nargs} default={action.default!r}"
                yield from (f"{command} {flag} {choice}" for choice in action.choices or ())
            if not action.option_strings:
                yield f"{command} operands nargs={action.nargs}"


def json_keys():
    """Writes files to the working folder."""
    _write_inputs()
    for name in ("objects", "unclear", "steps", "cut"):
        yield from _keys("inspect", json.loads(_printed("inspect", name, "--json")))
    yield from _keys("verify", json.loads(_printed("verify", "cut", "--json", "--salvage", "saved")))
    yield from _keys("cat", json.loads(_printed("cat", "steps", "--limit", "1")))
    _printed("inspect", "objects", "--save-schema", "schema.json")
    yield from _keys("schema", json.loads(Path("schema.json").read_text()))
    _printed("dump", "objects", "-o", "out", "--quiet")
    yield from _keys("manifest", json.loads(Path("out/manifest.jsonl").read_text().splitlines()[0]))
    Path("script.py").write_text("import tensorflow as tf\ntf.train.string_input_producer([])\n")
    _printed("doctor", "--report", "report.json", "script.py")
    yield from _keys("doctor", json.loads(Path("report.json").read_text()))


def _write_inputs():
    sides = {f"image/object/bbox/{side}": [at / 8] for at, side in enumerate(("ymin", "xmin", "ymax", "xmax"))}
    objects = [
        {
            "image/encoded": encoded(picture(n)),
            "image/object/class/label": [n],
            "image/object/class/text": f"class {n}",
            "image/object/mask": encoded((picture(n, (12, 16)) > 120).astype(np.uint8)),
            **sides,
        }
        for n in range(4)
    ]
    write("objects", [*objects[:3], {**objects[3], "extra": 1}])
    write("unclear", [{"image": np.random.RandomState(n).bytes(48), "label": n} for n in range(4)])
    write("steps", [example({"label": n}, {"steps": [[n, 2], [3, 4]]}) for n in range(4)])
    Path("cut").write_bytes(Path(tutorial("whole", 4)).read_bytes()[:-5])


def _printed(*argv):
    with redirect_stdout(io.StringIO()) as out:
        main(argv)
    return out.getvalue()


def _keys(path, value):
    if isinstance(value, list):
        for item in value:
            yield from _keys(f"{path}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = f"{path}.*" if path.endswith(_BY_USERS_KEY) else f"{path}.{key}"
            yield f"json {inner}"
            yield from _keys(inner, item)


def facts():
    return {*library(), *commands(), *json_keys()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("\n".join(sorted(facts())))
