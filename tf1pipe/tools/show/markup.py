"""Small pieces of HTML."""

from __future__ import annotations

import html
from typing import Iterable

from tf1pipe.errors import printable


def text(words: str) -> str:
    """Anything that comes from the user's files goes through here."""
    return html.escape(printable(words))


def note(words: str) -> str:
    return f'<p class="note">{text(words)}</p>'


def code(command: str) -> str:
    return f"<code>{text(command)}</code>"


def listed(items: Iterable[str], style: str) -> str:
    """The items are markup."""
    return f'<ul class="{style}">' + "\n".join(f"<li>{item}</li>" for item in items) + "</ul>"
