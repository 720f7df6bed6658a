from typing import NamedTuple

import pytest

from tf1pipe.doctor import history
from tf1pipe.errors import Error
from tf1pipe.observe import events


def test_every_event_has_a_handler():
    assert set(history._HANDLERS) == set(events.Event.__args__)


def test_an_unknown_event_is_an_error():
    class FromAnotherVersion(NamedTuple):
        step: int

    with pytest.raises(Error, match="FromAnotherVersion.*Reinstall"):
        history.History("script.py").add(events.Message(FromAnotherVersion(1), time=0.0))
