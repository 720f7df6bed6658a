"""A way forward for the failures that no shim can prevent."""

from __future__ import annotations

import ast
import re
import sys
import traceback
from pathlib import Path

from tf1pipe.errors import printable
from tf1pipe.revive.project import project_path

_OLD_STACK = "Or run the script unchanged on Python 3.7 with tensorflow==1.15.5 and 'protobuf<3.21'."
_CONTRIB = {
    "slim": "the tf_slim package",
    "layers": "the tf_slim package, or tf.keras.layers",
    "framework": "the tf_slim package",
    "data": "tf.data and tf.data.experimental",
    "rnn": "tf.keras.layers",
    "learn": "tf.keras, and tf.keras.datasets for MNIST",
    "lookup": "tf.lookup",
    "image": "tf.image",
    "eager": "TensorFlow 2 itself",
}
_REMOVED = (
    (
        r"is not available with Keras 3",
        "tf.layers and tf.nn.rnn_cell need Keras 2. Install tf_keras and set TF_USE_LEGACY_KERAS=1.",
    ),
    (
        r"tensorflow.*\bestimator\b|name 'estimator' from 'tensorflow",
        "tf.estimator was removed in TensorFlow 2.16. Install tensorflow==2.15, or port the model to tf.keras.",
    ),
    (
        r"tensorflow\.(examples|models)",
        "The tutorial modules are no longer part of TensorFlow. For MNIST, use tf.keras.datasets.mnist.load_data().",
    ),
)
_PYTHON2_SYNTAX = re.compile(
    r"""(^|[:;])\s*(print|exec)\s+[^\s(=]|^\s*except\s+[\w.]+\s*,\s*\w+\s*:|^\s*raise\s+\w+\s*,"""
    r"""|<>|`.+`|\b\d+L\b|\b0\d+\b|\bur['"]|lambda\s*\("""
)
_PYTHON2_NAMES = re.compile(
    r"name '(xrange|unicode|basestring|raw_input|long|unichr|execfile|reduce)' is not defined"
    r"|No module named '(cPickle|cStringIO|StringIO|Queue|urllib2|ConfigParser|Tkinter)'"
    r"|'dict' object has no attribute '(iteritems|itervalues|iterkeys|has_key)'|object has no attribute 'next'"
)
_PYTHON2 = (
    "This is Python 2 code, and running it as Python 3 could change its results (1 / 2 was 0). Convert it with "
    "`2to3 -w {}` (Python 3.12 or earlier), check each division, and run it again."
)


def advise(advice: str) -> None:
    """Speak to the user from inside the script's process."""
    print(f"\ntf1pipe: {advice}", file=sys.stderr)


def advice_for(error: BaseException) -> str:
    """What to do about the exception that ended a script, or ``""`` if its age is not the cause."""
    if isinstance(error, SyntaxError):
        old = isinstance(error, TabError) or _PYTHON2_SYNTAX.search(error.text or "") or "Missing paren" in error.msg
        return _PYTHON2.format(printable(error.filename or "FILE")) if old else ""
    if not isinstance(error, (AttributeError, ImportError, NameError)):
        return ""
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__) if project_path(frame.filename)]
    text = str(error)
    if files and _PYTHON2_NAMES.search(text):
        return _PYTHON2.format(printable(files[-1]))
    if text == "_parse_flags":
        return "FLAGS._parse_flags() is gone. Write FLAGS(sys.argv); FLAGS.flag_values_dict() lists the values."
    if "tensorflow" in text and re.search(r"\bcontrib\b", text):
        uses = [line for filename in dict.fromkeys(files) for line in _contrib_uses(filename)]
        heading = "tf.contrib was removed in TensorFlow 2 and cannot be revived. Replace each use of it:"
        return "\n".join([heading, *uses, _OLD_STACK])
    return next((f"{remedy} {_OLD_STACK}" for pattern, remedy in _REMOVED if re.search(pattern, text)), "")


def _contrib_uses(filename: str) -> list[str]:
    """Every use of ``tf.contrib`` in a file, under whatever name it was imported or assigned."""
    try:
        tree = ast.parse(Path(project_path(filename)).read_bytes())
    except (OSError, SyntaxError):
        return []
    lines = []
    for line, full in sorted(_dotted_names(tree)):
        match = re.match(r"tensorflow(?:\.compat\.v1)?(\.contrib\b\.?(\w*).*)", full)
        if match:
            successor = _CONTRIB.get(match.group(2))
            remedy = f"see {successor}" if successor else "no compat.v1 equivalent"
            lines.append(f"  {printable(filename)}:{line}: tf{match.group(1)} ({remedy})")
    return lines


def _dotted_names(tree: ast.AST) -> set[tuple[int, str]]:
    """Each import and each chain of attributes, with its line, and with aliases spelled out."""
    aliases = {"tensorflow": "tensorflow"}
    found = set()
    inner = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for node in sorted(ast.walk(tree), key=lambda node: getattr(node, "lineno", 0)):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for name in node.names:
                full = f"{node.module}.{name.name}" if isinstance(node, ast.ImportFrom) else name.name
                aliases[name.asname or name.name] = full
                found.add((node.lineno, full))
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and _spelled(node.value, aliases):
            aliases[node.targets[0].id] = _spelled(node.value, aliases)
        elif isinstance(node, ast.Attribute) and id(node) not in inner:
            found.add((node.lineno, _spelled(node, aliases)))
    return found


def _spelled(node: ast.AST, aliases: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_spelled(node.value, aliases)}.{node.attr}"
    return aliases.get(node.id, "") if isinstance(node, ast.Name) else ""
