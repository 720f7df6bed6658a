"""Take what ``build`` returns apart into tensors, and put their copies together in the same way."""

from __future__ import annotations

from collections import OrderedDict
from typing import TYPE_CHECKING, Any, Mapping

import numpy as np

from tf1pipe.errors import UsageError
from tf1pipe.graph.compat import release, tensorflow

if TYPE_CHECKING:
    from tensorflow.compat.v1 import Tensor

    from tf1pipe.graph.lifting.copying import Named

_CONSTANTS = (bool, int, float, str, bytes, np.ndarray, np.generic)


def as_element(result: Any, where: str = "what build() returns") -> Any:
    """The same nesting, in the types that a dataset takes. It would stack a list, so each becomes a tuple."""
    tf = tensorflow()
    if isinstance(result, Mapping):
        items = {key: as_element(value, f"{where}[{key!r}]") for key, value in result.items()}
        return OrderedDict(items) if isinstance(result, OrderedDict) else items
    if isinstance(result, (list, tuple)):
        values = [as_element(value, f"{where}[{at}]") for at, value in enumerate(result)]
        return type(result)(*values) if hasattr(result, "_fields") else tuple(values)
    if isinstance(result, (tf.Variable, *_CONSTANTS)):
        return tf.identity(result)
    if isinstance(result, (tf.Tensor, tf.SparseTensor, tf.RaggedTensor)):
        return result
    if result is None and release() >= (2, 2):
        return None
    if isinstance(result, tf.QueueBase):
        raise UsageError(f"{where} is a queue. Return the tensors of its dequeue(), or of a reader's read().")
    found = "None" if result is None else f"a {type(result).__name__}"
    raise UsageError(f"{where} is {found}, which a dataset cannot hold. Return tensors, in tuples or dictionaries.")


def tensors_in(element: Any) -> list[Tensor]:
    return [leaf for leaf in tensorflow().nest.flatten(element, expand_composites=True) if leaf is not None]


def filled(element: Any, copies: Named) -> Any:
    """The element with each tensor's copy in its place, and with the static shapes that it had."""

    def copy_of(tensor: Tensor | None) -> Tensor | None:
        if tensor is None:
            return None
        copy = copies[tensor.name]
        copy.set_shape(tensor.shape)
        return copy

    return tensorflow().nest.map_structure(copy_of, element, expand_composites=True)
