"""What work may hold besides its records: constant variables and lookup tables. All other state is refused."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tf1pipe.graph.compat import tensorflow
from tf1pipe.graph.lifting.refusal import line_of, refusal
from tf1pipe.graph.lifting.walking import ancestors, nodes_in, origin, users

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Operation

VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
TABLES = ("HashTableV2",)
PLACEHOLDERS = ("Placeholder", "PlaceholderV2")
_TABLE_FILLS = ("LookupTableImportV2", "InitializeTableV2", "InitializeTableFromTextFileV2")
_ASSIGNMENTS = ("Assign", "AssignVariableOp")
_WRITES = ("Assign", "Scatter", "Apply", "CountUpTo")  # parts of the names of operations that change a variable
_ITERATORS = ("Iterator", "OneShotIterator", "AnonymousIterator", "MultiDeviceIterator")
_OTHER_STORES = ("Mutable", "AnonymousMutable", "Barrier", "Unstage", "MapUnstage", "OrderedMap", "RecordInput")


def check_work(op: Operation) -> None:
    """Raise if this operation cannot run inside a dataset."""
    if op.type in PLACEHOLDERS:
        raise refusal(
            op,
            "the pipeline needs this placeholder, and a dataset cannot be fed. Give build() the value itself, or, "
            "for values that Python makes as it goes, use tf.data.Dataset.from_generator.",
        )
    if op.type.startswith(_ITERATORS):
        raise refusal(
            op, "this iterator's records come from a dataset already. Use that dataset, with its own map and batch."
        )
    if op.type.startswith(_OTHER_STORES):
        raise refusal(
            op,
            f"a {op.type} holds state that a dataset cannot share. Return the tensors that come before it, "
            "and use it on the dataset's elements.",
        )
    if op.type in VARIABLES:
        _check_variable(op)
    if op.type in TABLES:
        _check_initializer(op, table_initializer(op))


def variable_initializer(op: Operation) -> Operation:
    """The first assignment, which is made with the variable."""
    assignments = [user for user in users(op.outputs[0]) if user.type in _ASSIGNMENTS]
    if not assignments:
        raise refusal(op, "this variable has no initial value. Make it a tf.constant.")
    return min(assignments, key=lambda one: one._id)


def table_initializer(op: Operation) -> Operation:
    fills = [user for user in users(op.outputs[0]) if user.type in _TABLE_FILLS]
    if not fills:
        raise refusal(op, "nothing in the graph fills this table. Make it from keys and values, or from a file.")
    return min(fills, key=lambda one: one._id)


def _check_variable(op: Operation) -> None:
    keys = tensorflow().GraphKeys
    trained = [one for one in op.graph.get_collection(keys.TRAINABLE_VARIABLES) if one.dtype.is_floating]
    if op in [one.op for one in trained + op.graph.get_collection(keys.GLOBAL_STEP)]:
        raise refusal(
            op,
            f"the pipeline needs the variable '{op.name}', which training changes, and a dataset would not follow it. "
            "Return the tensors that come before it, or make it a tf.constant if it never changes.",
        )
    initializer = variable_initializer(op)
    for user in users(op.outputs[0]):
        if user is not initializer and _writes(user, op):
            raise refusal(
                user,
                f"this changes the variable '{op.name}', which the pipeline reads, and a dataset would not follow it. "
                "Return the tensors that come before it. To number the records, use the dataset's enumerate().",
            )
    _check_initializer(op, initializer)


def _writes(user: Operation, variable: Operation) -> bool:
    if user.type in _ASSIGNMENTS and origin(user.inputs[1]).op.type == "RestoreV2":
        return False  # every Saver has one
    if any(word in user.type for word in _WRITES):
        return origin(user.inputs[0]).op is variable
    return any(word in node.op for node in nodes_in(user)[1:] for word in _WRITES)


def _check_initializer(op: Operation, initializer: Operation) -> None:
    for one in ancestors([initializer]):
        if one.type in PLACEHOLDERS or one.type.startswith(("Queue", "Reader")):
            raise refusal(
                op,
                f"this gets its first value from the {one.type} at {line_of(one)}, which a dataset cannot run. "
                "Give build() the array itself.",
            )
