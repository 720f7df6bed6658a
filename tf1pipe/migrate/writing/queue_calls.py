"""TensorFlow's queue calls as they look in source, and their arguments."""

from __future__ import annotations

from tf1pipe.migrate.writing.drafts import draft_of
from tf1pipe.migrate.writing.project import bound_to, require_plain_arguments
from tf1pipe.rewrite.syntax import Call, text, variables
from tf1pipe.rewrite.tree import Node, is_call, word

_ORDER = "num_epochs shuffle seed capacity shared_name name"
_BATCHING = "enqueue_many shapes dynamic_pad allow_smaller_final_batch shared_name name"
_SHUFFLING = "seed enqueue_many shapes allow_smaller_final_batch shared_name name"
PRODUCERS = {
    "string_input_producer": f"string_tensor {_ORDER} cancel_op",
    "range_input_producer": f"limit {_ORDER}",
    "input_producer": "input_tensor element_shape num_epochs shuffle seed capacity shared_name summary_name name",
}
SLICER = "slice_input_producer"
READERS = {
    "TFRecordReader": "name options",
    "TextLineReader": "skip_header_lines name",
    "FixedLengthRecordReader": "record_bytes header_bytes footer_bytes hop_bytes name encoding",
    "WholeFileReader": "name",
    "IdentityReader": "name",
}
# TensorFlow has no `readers`, nor `num_threads` for a join. They are what is left of a join that has been unrolled.
READS = {"read": "queue name readers", "read_up_to": "queue num_records name readers"}
DEQUEUES = {"dequeue": "name", "dequeue_many": "n name", "dequeue_up_to": "n name"}
BATCHERS = {
    "batch": f"tensors batch_size num_threads capacity {_BATCHING}",
    "shuffle_batch": f"tensors batch_size capacity min_after_dequeue num_threads {_SHUFFLING}",
    "batch_join": f"tensors_list batch_size capacity {_BATCHING} num_threads",
    "shuffle_batch_join": f"tensors_list batch_size capacity min_after_dequeue {_SHUFFLING} num_threads",
}
_SIGNATURES = {**PRODUCERS, SLICER: f"tensor_list {_ORDER}", **READERS, **READS, **DEQUEUES, **BATCHERS}


def is_batcher(call: Call) -> bool:
    """Datasets have a ``batch`` too."""
    if call.name not in BATCHERS:
        return False
    if call.owner:
        return call.name != "batch" or call.owner.rpartition(".")[2] == "train"
    imports = draft_of(call.chain).editor.nodes("import_from")
    return any(call.name in variables(one) and "tensorflow" in text(one) for one in imports)


def is_stage(call: Call) -> bool:
    """Whether it makes a part of a pipeline. A ``read`` is not told from that of a file, but its reader is."""
    return call.name in (*PRODUCERS, SLICER, *READERS, *DEQUEUES) or is_batcher(call)


def arguments(call: Call) -> dict[str, Node]:
    """By parameter. One that is given as ``None`` is left out."""
    require_plain_arguments(call)
    given = bound_to(call, _SIGNATURES[call.name].split())
    return {name: value for name, value in given.items() if word(value) != "None"}


def subject(call: Call) -> Node | None:
    """The first argument, which is the one that holds the data."""
    return call.argument(_SIGNATURES[call.name].split()[0], 0)


def as_call(parts: list[Node]) -> Call | None:
    """The call that is the whole of an expression, which may be the start of a longer chain."""
    parts = parts[0].children if len(parts) == 1 and parts[0].kind == "power" else parts
    return Call(parts[-1].parent, len(parts) - 1) if parts and is_call(parts[-1]) else None
