"""Messages as bytes on the socket between the probe and the doctor: a length, then a pickle.

Pickle keeps the events' types. It grants nothing, since the sender is the user's own script on the user's own machine.
"""

from __future__ import annotations

import pickle
import struct

from tf1pipe.observe.events import Message

_LENGTH = struct.Struct("<Q")


def encode(message: Message) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return _LENGTH.pack(len(body)) + body


class Decoder:
    """Takes bytes in pieces of any size, and gives out whole messages."""

    def __init__(self) -> None:
        self._unread = bytearray()

    def feed(self, data: bytes) -> list[Message]:
        self._unread += data
        messages = []
        while len(self._unread) >= _LENGTH.size:
            end = _LENGTH.size + _LENGTH.unpack_from(self._unread)[0]
            if len(self._unread) < end:
                break
            messages.append(pickle.loads(self._unread[_LENGTH.size : end]))
            del self._unread[:end]
        return messages
