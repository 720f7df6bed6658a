"""Put a listener around one of TensorFlow's methods."""

from __future__ import annotations

import functools
from typing import Any, Callable


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replace ``owner.name`` with the decorated function, which gets the original as its first argument.

    A method that this release of TensorFlow lacks is left alone.
    """

    def replace(listener: Callable[..., Any]) -> None:
        original = getattr(owner, name, None)
        if original is None:
            return

        @functools.wraps(original)
        def listening(*args: Any, **keywords: Any) -> Any:
            return listener(original, *args, **keywords)

        setattr(owner, name, listening)

    return replace


def describe_error(error: BaseException) -> dict[str, Any]:
    return {"error": type(error).__name__, "text": str(getattr(error, "message", None) or error)[:50000]}
