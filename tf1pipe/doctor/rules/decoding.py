"""Records that do not fit the graph's feature spec, decoder, shape or pixel layout."""

from __future__ import annotations

import base64
import binascii
import linecache
import re
from collections import defaultdict
from typing import Collection, Iterable

import numpy as np

from tf1pipe.doctor.dataflow.graph import Graph, Node
from tf1pipe.doctor.dataflow.replay import Replay
from tf1pipe.doctor.dataflow.values import Misfit, NotAnExample, NotAPicture, Value, WrongSize, WrongSpec
from tf1pipe.doctor.findings import Finding, at, quoted
from tf1pipe.doctor.inputs import Input
from tf1pipe.doctor.rules import feature_spec, layout
from tf1pipe.errors import DataError, Place
from tf1pipe.files.signatures import sniff_format
from tf1pipe.formats.example.features import Example
from tf1pipe.formats.example.tensors import try_tensor
from tf1pipe.formats.pictures.decoding import Picture, try_picture
from tf1pipe.observe.events import Ref

_BY_WIDTH = {
    1: "tf.uint8",
    2: "tf.int16, tf.uint16 or tf.float16",
    4: "tf.float32 or tf.int32",
    8: "tf.float64 or tf.int64",
}
_PICTURES_KEPT = 16


def check_records(
    graph: Graph,
    given: Input,
    nodes: list[Node],
    feeds: Collection[Ref],
    records: Iterable[tuple[Place, bytes]],
    certain: bool,
) -> list[Finding]:
    """The first record that does not fit ``nodes``; failing that, what the fitting ones show of their layout."""
    pictures: dict[str, list[Value]] = defaultdict(list)
    fitted: list[Example] = []
    for place, payload in records:
        replay = Replay(graph, given.payload, payload, feeds, certain)
        try:
            values = [(node, replay.check(node)) for node in nodes]
        except Misfit as misfit:
            return [_explain(graph, misfit, place, replay.example, fitted)._replace(subjects=given.subjects)]
        for node, value in values:
            if value is None:
                continue
            if node.type == "DecodeRaw" and not _decodes_later(node):
                wrong = _wrong_decoder(place, value)
                if wrong:
                    return [wrong._replace(subjects=given.subjects)]
            if node.type == "Reshape" and value.decoder and len(pictures[node.name]) < _PICTURES_KEPT:
                pictures[node.name].append(_one_copy(value))
        if replay.example and len(fitted) < _PICTURES_KEPT:
            fitted.append(replay.example)
    found = (layout.check(graph, given, graph.nodes[name], values) for name, values in pictures.items())
    return [finding for finding in found if finding][:1]


def _one_copy(value: Value) -> Value:
    if value.array.shape[:1] == (value.copies,):
        return value._replace(array=value.array[:1].copy(), copies=1)
    return value


def _decodes_later(node: Node) -> bool:
    """A script may fetch a picture file's bytes as numbers on purpose, to hand them to OpenCV or Pillow."""
    return node.site is not None and bool(re.search("imdecode|BytesIO", "".join(linecache.getlines(node.site.file))))


def _explain(graph: Graph, misfit: Misfit, place: Place, example: Example | None, fitted: list[Example]) -> Finding:
    if isinstance(misfit, NotAnExample):
        fix = "Decode the record's bytes directly, without parsing them, or write them inside a tf.train.Example."
        message = f"{place}: {misfit.cause} Parsing such a record can crash TensorFlow 1."
        return Finding("spec-mismatch", misfit.node.site, message, fix)
    if isinstance(misfit, WrongSpec):
        assert example is not None
        return feature_spec.explain(graph, misfit.node, misfit.features, place, example, fitted)
    if isinstance(misfit, NotAPicture):
        return _not_a_picture(place, misfit, example)
    # Bytes that are not bare values at all are the cause, and their wrong size is the symptom.
    cause = _wrong_decoder(place, misfit.value) or _serialised_array(place, misfit.value)
    if cause:
        return cause
    if isinstance(misfit, WrongSize):
        return _wrong_size(place, misfit, example)
    return _wrong_width(place, misfit)


def _holder(place: Place, value: Value) -> str:
    return f"{place}: {quoted(value.key)}" if value.key else f"{place}: the record"


def _picture(data: bytes) -> Picture | None:
    try:
        return try_picture(data)
    except DataError:
        return None


def _wrong_decoder(place: Place, value: Value) -> Finding | None:
    picture = _picture(value.stored or b"")
    if picture is None or value.raw_decoder is None:
        return None
    height, width, channels = picture.shape
    message = (
        f"{_holder(place, value)} holds a {picture.format.upper()} file of {len(picture.data)} bytes "
        f"({height} x {width} x {channels}). decode_raw returns the file's own bytes, not its pixels."
    )
    decoder = f"decode_{picture.format}" if picture.format in ("png", "jpeg") else "decode_image"
    fix = f"Decode it as a picture:\nimage = tf.image.{decoder}({_expression(value)}, channels={channels})"
    return Finding("wrong-decoder", value.raw_decoder.site, message, fix)


def _expression(value: Value) -> str:
    return f"features[{value.key!r}]" if value.key else "contents"


def _not_a_picture(place: Place, misfit: Misfit, example: Example | None) -> Finding:
    value = misfit.value
    data, source = value.stored or b"", _expression(value)
    tensor = try_tensor(data)
    if sniff_format(_from_base64(data[:64])):
        holds = "a picture as base64 text"
        fix = (
            "Have the writer store the file's own bytes, without base64. Until then:\n"
            f"text = tf.regex_replace(tf.regex_replace({source}, r'\\+', '-'), '/', '_')\n"
            "image = tf.image.decode_image(tf.decode_base64(text))"
        )
    elif data.startswith((b"b'", b'b"')):
        holds = "the printed form of a bytes object"
        fix = "The writer called str() on the picture's bytes. Write the file again with:\nBytesList(value=[data])"
    elif tensor is not None:
        holds, fix = f"a serialised {tensor.dtype.name} array", _parse_tensor(source, data, tensor)
    else:
        holds = f"{len(data)} bytes starting {data[:8]!r}, which is no picture format"
        if value.key:
            fix = _decode_raw(source, len(data), _stored_shape(example))
        else:
            fix = "Leave this file out of the list, or replace it with a PNG or JPEG file."
    message = f"{_holder(place, value)} holds {holds}, but it is decoded as a picture file."
    return Finding("wrong-decoder", misfit.node.site, message, fix)


def _decode_raw(source: str, size: int, shape: tuple[int, ...]) -> str:
    dtype, wanted = "tf.uint8", "[height, width, channels]"
    width = size / np.prod(shape) if shape else 0
    if width in _BY_WIDTH:
        dtype, wanted = _first_dtype(int(width)), str(list(shape))
    return f"If they are bare pixels, write:\nimage = tf.reshape(tf.decode_raw({source}, {dtype}), {wanted})"


def _first_dtype(width: int) -> str:
    return _BY_WIDTH[width].split()[0].rstrip(",")


def _from_base64(text: bytes) -> bytes:
    try:
        return base64.b64decode(text.replace(b"-", b"+").replace(b"_", b"/"))
    except binascii.Error:
        return b""


def _parse_tensor(source: str, data: bytes, tensor: np.ndarray) -> str:
    if data.startswith(b"\x93NUMPY"):
        return "These are numpy.save bytes, with a header. Have the writer store array.tobytes()."
    return f"Use its own dtype and shape:\nimage = tf.io.parse_tensor({source}, tf.{tensor.dtype.name})"


def _stored_shape(example: Example | None) -> tuple[int, ...]:
    shape = []
    for words in ("height|rows", "width|cols", "depth|channels"):
        for key, values in example.features.items() if example else ():
            if re.search(words, key) and isinstance(values, np.ndarray) and len(values) == 1 and values[0] > 0:
                shape.append(int(values[0]))
                break
    return tuple(shape) if len(shape) >= 2 else ()


def _serialised_array(place: Place, value: Value) -> Finding | None:
    if value.raw_decoder is None:
        return None
    data = value.stored or b""
    tensor = try_tensor(data)
    if tensor is None:
        return None
    message = (
        f"{_holder(place, value)} holds {len(data)} bytes: a serialised {tensor.dtype.name} array of shape "
        f"{list(tensor.shape)}, which has a header before its {tensor.nbytes} bytes of values."
    )
    return Finding("size-mismatch", value.raw_decoder.site, message, _parse_tensor(_expression(value), data, tensor))


def _wrong_width(place: Place, misfit: Misfit) -> Finding:
    value, dtype = misfit.value, misfit.node.attrs["out_type"]
    size = len(value.stored or b"")
    message = f"{_holder(place, value)} holds {size} bytes, which is not a whole number of {dtype} values."
    fix = f"Decode with the dtype that the writer used. This one fits:\ntf.decode_raw({_expression(value)}, tf.uint8)"
    return Finding("size-mismatch", misfit.node.site, message, fix)


def _wrong_size(place: Place, misfit: WrongSize, example: Example | None) -> Finding:
    value, shape, site = misfit.value, misfit.shape, misfit.node.site
    needed = abs(int(np.prod(shape)))
    if value.copies > 1 and shape[:1] == [value.copies]:
        needed //= value.copies
    multiple = "a multiple of " if -1 in shape else ""
    message = (
        f"{_holder(place, value)} holds {_contents(value)}, but the shape {shape} needs {multiple}{needed} values."
    )
    decoder = value.raw_decoder
    if decoder and decoder.site != site:
        message += f" It is decoded as {decoder.attrs['out_type']}{at(decoder.site)}."
    return Finding("size-mismatch", site, message, _what_fits(value, shape, needed, example))


def _contents(value: Value) -> str:
    held, size = value.array.size // value.copies, len(value.stored or b"")
    if value.decoder is None:
        return f"{held} values"
    if value.raw_decoder is None:
        return f"a picture of shape {list(value.array.shape[-3:])}"
    if held == size:
        return f"{size} bytes"
    return f"{size} bytes, which gives {held} {value.decoder.attrs['out_type']} values here"


def _what_fits(value: Value, wanted: list[int], needed: int, example: Example | None) -> str:
    if value.decoder and not value.raw_decoder:
        return (
            "Ask the decoder for the channels, and resize rather than reshape:\n"
            f"image = tf.image.decode_png({_expression(value)}, channels=3)\n"
            "image = tf.image.resize_images(image, [height, width])"
        )
    held, size = value.array.size // value.copies, len(value.stored or b"")
    options = []
    width = size / needed if needed and value.start is None else 0
    if width in _BY_WIDTH:
        options.append(
            f"The shape fits {int(width)}-byte values. Use the writer's dtype, {_BY_WIDTH[int(width)]}:\n"
            f"tf.decode_raw({_expression(value)}, {_first_dtype(int(width))})"
        )
    opening = "Or keep the dtype" if options else "This record fits"
    options.append(f"{opening} with this shape:\ntf.reshape(image, {list(_likely_shape(held, wanted, example))})")
    return "\n".join(options)


def _likely_shape(held: int, wanted: list[int], example: Example | None) -> tuple[int, ...]:
    """A shape for so many values: the one that the record states, the script's with other channels, or a square."""
    shapes: list[tuple[int, ...]] = []
    stored = _stored_shape(example)
    if stored:
        shapes += [stored, (*stored[:2], 1), (*stored[:2], 3)]
    if len(wanted) >= 3:
        shapes += [(*wanted[-3:-1], channels) for channels in (1, 3, 4)]
    for channels in (3, 1):
        side = int((held / channels) ** 0.5)
        shapes.append((side, side, channels))
    return next((shape for shape in shapes if np.prod(shape) == held and min(shape) > 0), (held,))
