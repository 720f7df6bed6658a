"""Reach TensorFlow's internals, put listeners around them, and own up to those that are missing."""

from __future__ import annotations

import contextlib
import functools
import importlib
from types import ModuleType
from typing import Any, Callable, Iterator

from tf1pipe.observe.events import BlindSpot
from tf1pipe.observe.probe.channel import Channel
from tf1pipe.revive.advice import advise

Original = Callable[..., Any]  # the method that a listener stands in for


class MissingInternal(Exception):
    """This release of TensorFlow lacks the module or attribute of this name."""


def internal_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(f"tensorflow.python.{name}")
    except ImportError:
        raise MissingInternal(f"tensorflow.python.{name}") from None


def internal(owner: object, name: str) -> Any:
    if not hasattr(owner, name):
        raise MissingInternal(f"{getattr(owner, '__name__', type(owner).__name__)}.{name}")
    return getattr(owner, name)


def require(owner: object, *names: str) -> None:
    """For what a listener will use later, when it is too late to do without."""
    for name in names:
        internal(owner, name)


def around(owner: object, name: str, listener: Callable[..., object]) -> None:
    """Replace ``owner.name`` with the listener, which gets the original as its first argument.

    For the listener, ``sys._getframe(2)`` is the caller.
    """
    original = internal(owner, name)

    @functools.wraps(original)
    def listening(*args: object, **keywords: object) -> object:
        return listener(original, *args, **keywords)

    setattr(owner, name, listening)


@contextlib.contextmanager
def in_order_to_see(channel: Channel, what: str) -> Iterator[None]:
    """Install the listeners for one kind of thing. If an internal is missing, the script runs without them."""
    try:
        yield
    except MissingInternal as missing:
        spot = BlindSpot(what, str(missing))
        channel.send(spot)
        # Now as well as in the report, because a doctor that sees no runs cannot end a script that hangs.
        advise(str(spot))
