"""The one decode recipe, stated against operations that NumPy, TensorFlow and the code generator each supply."""

from __future__ import annotations

from typing import Any

from tf1pipe.schema.model import LISTS, Field


class Operations:
    """The steps of the recipe, for one field. ``Any`` is an array, a tensor or source text."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def unwrap(self, value: Any) -> Any:
        raise NotImplementedError

    def decode_picture(self, value: Any) -> Any:
        raise NotImplementedError

    def parse_tensor(self, value: Any) -> Any:
        raise NotImplementedError

    def view(self, value: Any) -> Any:
        raise NotImplementedError

    def cast(self, values: Any) -> Any:
        raise NotImplementedError

    def reshape(self, array: Any) -> Any:
        raise NotImplementedError

    def channels_last(self, array: Any) -> Any:
        raise NotImplementedError

    def swap_red_and_blue(self, array: Any) -> Any:
        raise NotImplementedError

    def run(self, value: Any) -> Any:
        """From one stored value (bytes, or a list feature's numbers) to its array."""
        field = self.field
        if field.wrapping:
            value = self.unwrap(value)
        if field.encoding == "text":
            return value
        if field.is_picture:
            array = self.decode_picture(value)
        else:
            if field.encoding in LISTS:
                array = value if field.dtype == LISTS[field.encoding] else self.cast(value)
            else:
                array = self.view(value) if field.encoding == "raw" else self.parse_tensor(value)
            if field.shape is not None:
                array = self.reshape(array)
            if field.layout == "chw":
                array = self.channels_last(array)
        return self.swap_red_and_blue(array) if field.bgr else array
