from hypothesis import given
from hypothesis import strategies as st

from tf1pipe.observe import events, wire

MESSAGES = [
    events.Message(events.ScriptEnded(), 1.0, events.State("folder\udcff")),
    events.Message(events.ProcessExiting(), 2.0),
    events.Message(events.NamesFed(3, "names", ["a\nb"] * 1000), 3.0, waits=True),
]


@given(st.integers(1, 500))
def test_messages_come_whole_and_typed_however_the_bytes_are_cut(size):
    data, decoder = b"".join(map(wire.encode, MESSAGES)), wire.Decoder()
    found = [message for start in range(0, len(data), size) for message in decoder.feed(data[start : start + size])]
    assert found == MESSAGES
    assert [type(message.event) for message in found] == [type(message.event) for message in MESSAGES]
