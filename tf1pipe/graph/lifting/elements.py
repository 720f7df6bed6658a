"""Between stages, a dataset's element is a flat tuple of tensors. This says which is which."""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence, Tuple

from tf1pipe.graph.compat import map_dataset, tensorflow
from tf1pipe.graph.lifting.copying import Named
from tf1pipe.graph.lifting.plan import Feed, Work

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Graph, Tensor, TensorShape
    from tensorflow.compat.v1.data import Dataset

Element = Tuple["Tensor", ...]


def taken_names(work: Work, sharers: Sequence[Work], graph: Graph) -> list[str]:
    """The tensors that an element stands for. It has a reader's key only if one of the works that share it asks."""
    names = []
    for at, take in enumerate(work.takes):
        lacks_key = take.reader is not None and not any(one.takes[at].uses_key for one in sharers)
        for op in take.ops:
            outputs = graph.get_operation_by_name(op).outputs
            names += [tensor.name for tensor in (outputs[1:] if lacks_key else outputs)]
    return names


def enqueued(feed: Feed, given: Named) -> Element:
    """The queue's components, and then whether to keep them, if the feed has a say for all of them at once."""
    tf = tensorflow()
    components = [given[name] if name else None for name in feed.components]
    serialize = tf.io.serialize_many_sparse if feed.many else tf.io.serialize_sparse
    for one in feed.sparse:
        components[one.component] = serialize(
            tf.SparseTensor(given[one.indices], given[one.values], given[one.dense_shape])
        )
    if feed.keeps_rows:
        rows = tf.reshape(tf.where(given[feed.keep]), [-1])
        return tuple(tf.gather(component, rows) for component in components)
    if feed.keep:
        components.append(tf.reshape(given[feed.keep], []))
    return tuple(components)


def gives_records(feed: Feed, *element: Tensor) -> Tensor:
    """Whether what :func:`enqueued` gave adds anything to the queue."""
    tf = tensorflow()
    is_kept = element[-1] if feed.keep and not feed.keeps_rows else tf.constant(True)
    return is_kept & (tf.shape(element[0])[0] > 0) if feed.many else is_kept


def shapes_of(dataset: Dataset) -> tuple[TensorShape, ...]:
    return tuple(tensorflow().data.get_output_shapes(dataset))


def always_has_rows(dataset: Dataset) -> bool:
    shape = shapes_of(dataset)[0]
    return bool(shape.ndims and shape.as_list()[0])


def with_shapes(dataset: Dataset, shapes: Sequence[TensorShape]) -> Dataset:
    """Each element is checked as it passes, unless its shapes are certain."""
    tf = tensorflow()
    known = shapes_of(dataset)
    if all(_implies(one, shape) for one, shape in zip(known, shapes)):
        return dataset
    return map_dataset(dataset, lambda *element: tuple(map(tf.ensure_shape, element, shapes)))


def _implies(known: TensorShape, shape: TensorShape) -> bool:
    if shape.ndims is None:
        return True
    return known.ndims == shape.ndims and all(b in (None, a) for a, b in zip(known.as_list(), shape.as_list()))


def in_groups(dataset: Dataset, size: int) -> Dataset:
    """Join each ``size`` elements in a row into one, whatever their shapes."""
    tf = tensorflow()
    dtypes, shapes = tf.data.get_output_types(dataset), shapes_of(dataset)

    def joined(*columns: Tensor) -> Element:
        return tuple(
            tf.ensure_shape(tf.io.parse_tensor(column[row], dtype), shape)
            for row in range(size)
            for column, dtype, shape in zip(columns, dtypes, shapes)
        )

    serialized = map_dataset(dataset, lambda *element: tuple(map(tf.io.serialize_tensor, element)))
    return map_dataset(serialized.batch(size, drop_remainder=True), joined)
