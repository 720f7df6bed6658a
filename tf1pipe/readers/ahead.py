"""Reading a little ahead in a second thread, while the caller works on what came before."""

from __future__ import annotations

from collections import deque
from typing import Generator, Iterator, TypeVar

T = TypeVar("T")

_DEPTH = 2


def ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, and the same error in its turn. Closing the iterator ends the thread."""
    from concurrent.futures import Future, ThreadPoolExecutor

    def take() -> T | None:
        return next(items, None)

    with ThreadPoolExecutor(1) as thread:
        pending: deque[Future[T | None]] = deque(thread.submit(take) for _ in range(_DEPTH))
        while True:
            item = pending.popleft().result()
            if item is None:
                return
            pending.append(thread.submit(take))
            yield item
