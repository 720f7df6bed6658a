"""TensorFlow's names from before 1.0: those that were only renamed, and those whose arguments changed order."""

from __future__ import annotations

import functools
import numbers
from typing import Callable, Collection, Sequence

from tf1pipe.errors import Error

RENAMED = {
    "pack": "stack",
    "unpack": "unstack",
    "mul": "multiply",
    "sub": "subtract",
    "neg": "negative",
    "inv": "reciprocal",
    "select": "where",
    "complex_abs": "abs",
    "list_diff": "setdiff1d",
    "listdiff": "setdiff1d",
    "concat_v2": "concat",
    "split_v": "split",
    "batch_matmul": "matmul",
    "scalar_summary": "summary.scalar",
    "histogram_summary": "summary.histogram",
    "image_summary": "summary.image",
    "audio_summary": "summary.audio",
    "merge_summary": "summary.merge",
    "merge_all_summaries": "summary.merge_all",
    "train.SummaryWriter": "summary.FileWriter",
    "train.SummaryWriterCache": "summary.FileWriterCache",
    "image.per_image_whitening": "image.per_image_standardization",
    "nn.rnn": "nn.static_rnn",
    "nn.bidirectional_rnn": "nn.static_bidirectional_rnn",
    "nn.state_saving_rnn": "nn.static_state_saving_rnn",
    **{
        f"batch_{name}": name
        for name in (
            *("cholesky", "cholesky_solve", "svd", "self_adjoint_eig", "self_adjoint_eigvals"),
            *("fft", "ifft", "fft2d", "ifft2d", "fft3d", "ifft3d"),
            *("matrix_band_part", "matrix_determinant", "matrix_diag", "matrix_diag_part", "matrix_inverse"),
            *("matrix_set_diag", "matrix_solve", "matrix_solve_ls", "matrix_transpose", "matrix_triangular_solve"),
        )
    },
}

_KEYWORDS: dict[str, dict[str, str | None]] = {
    "batch_matmul": {"x": "a", "y": "b", "adj_x": "adjoint_a", "adj_y": "adjoint_b"},
    "select": {"t": "x", "e": "y"},
    "split_v": {"size_splits": "num_or_size_splits", "split_dim": "axis"},
    # The old ``name`` named the op alone, and the new one is the tag.
    "scalar_summary": {"tags": "name", "values": "tensor", "name": None},
    "histogram_summary": {"tag": "name", "name": None},
    "image_summary": {"tag": "name", "max_images": "max_outputs", "name": None},
    "audio_summary": {"tag": "name", "name": None},
}


class CannotRevive(Error, TypeError):
    """A call that would mean something else today."""


def _is_axis(value: object) -> bool:
    return isinstance(value, numbers.Integral)


def _old_concat(args: Sequence[object], keywords: Collection[str]) -> bool:
    return "concat_dim" in keywords or (bool(args) and _is_axis(args[0]))


def _old_split(args: Sequence[object], keywords: Collection[str]) -> bool:
    return "split_dim" in keywords or "num_split" in keywords or (bool(args) and _is_axis(args[0]))


def _old_reverse(args: Sequence[object], keywords: Collection[str]) -> bool:
    axes = args[1] if len(args) > 1 else None
    return "dims" in keywords or (isinstance(axes, (list, tuple)) and any(isinstance(axis, bool) for axis in axes))


def _old_resize(args: Sequence[object], keywords: Collection[str]) -> bool:
    return "new_height" in keywords or "new_width" in keywords or (len(args) > 1 and _is_axis(args[1]))


def _old_parse(args: Sequence[object], keywords: Collection[str]) -> bool:
    return "dense_keys" in keywords or "sparse_keys" in keywords


def _positional(args: Sequence[object], keywords: Collection[str]) -> bool:
    return bool(args)


_REORDERED = {
    "concat": (_old_concat, "(axis, values)", "(values, axis)"),
    "split": (_old_split, "(axis, count, value)", "(value, count, axis)"),
    "reverse": (_old_reverse, "(tensor, [False, True])", "(tensor, axis=[1])"),
    "image.resize_images": (_old_resize, "(images, height, width)", "(images, [height, width])"),
    "parse_example": (_old_parse, "(records, dense_keys=...)", "(records, features={...})"),
    "parse_single_example": (_old_parse, "(record, dense_keys=...)", "(record, features={...})"),
    # TensorFlow 2 takes these by position again, in the opposite order, and would compute another loss in silence.
    **{
        f"nn.{kind}_cross_entropy_with_logits": (_positional, "(logits, labels)", "(logits=logits, labels=labels)")
        for kind in ("softmax", "sparse_softmax", "sigmoid")
    },
}


def adapt(name: str, function: Callable[..., object]) -> Callable[..., object]:
    """Today's ``function``, made to take the old keywords of ``name`` and to refuse its old argument order."""
    if name not in _KEYWORDS and name not in _REORDERED:
        return function

    @functools.wraps(function)
    def adapted(*args: object, **keywords: object) -> object:
        if name in _REORDERED:
            is_old, old, new = _REORDERED[name]
            if is_old(args, keywords):
                raise CannotRevive(
                    f"tf.{name}{old} has the arguments from before TensorFlow 1.0, which have since changed. "
                    f"Write tf.{name}{new}."
                )
        renamed = {}
        for key, value in keywords.items():
            new_key = _KEYWORDS.get(name, {}).get(key, key)
            if new_key is not None:
                renamed[new_key] = value
        return function(*args, **renamed)

    return adapted
