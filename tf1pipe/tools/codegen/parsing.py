"""The generated ``parse`` function: from one serialised record to its image and label."""

from __future__ import annotations

from tf1pipe.errors import DataError
from tf1pipe.files.text import is_text
from tf1pipe.formats.example.tensors import try_tensor
from tf1pipe.graph.routes import Form
from tf1pipe.graph.survey import REWRITE, Survey, TensorForm
from tf1pipe.schema.infer.sampling import Sample
from tf1pipe.schema.model import LISTS, Field
from tf1pipe.tools.codegen.fields import NumpyText, TensorFlowText

_TYPES = {"int64_list": "tf.int64", "float_list": "tf.float32"}

_DECODE_PICTURE = """\
def decode_picture(data):
    picture = Image.open(io.BytesIO(data))
    if picture.mode not in ('L', 'LA', 'RGB', 'RGBA', 'F') and not picture.mode.startswith('I'):
        has_alpha = picture.mode == 'PA' or picture.mode == 'P' and 'transparency' in picture.info
        picture = picture.convert('L' if picture.mode == '1' else 'RGBA' if has_alpha else 'RGB')
    return np.atleast_3d(picture)"""


def parse_function(survey: Survey, sample: Sample) -> str:
    """``parse``, after the helpers that it needs."""
    schema, route = survey.decoder.schema, survey.route
    if schema.image is None:
        return _parse_everything(sample)
    spec: dict[str, str] = {}
    lists: dict[str, str] = {}
    helpers, body = [], []
    for at, (name, field) in enumerate((("image", schema.image), ("label", schema.label))):
        tensor = survey.forms[at]
        if field is None or tensor is None:
            continue
        spec.update({key: _any_length(sample.kind(key)) for key in field.shape_keys})
        form = (route.image, route.label)[at] if route else _plain_form(field, tensor)
        if form:
            is_list = form.is_list_in(field)
            dtype = _TYPES.get(field.encoding, "tf.string")
            spec[field.key] = _any_length(field.encoding) if is_list else f"tf.io.FixedLenFeature([], {dtype})"
            text = TensorFlowText(field, name, form)
            value = text.run(f"features[{field.key!a}]")
            body += text.lines or [f"{name} = {value}"]
        else:
            (lists if field.in_feature_lists else spec)[field.key] = _any_length(field.encoding, field.in_feature_lists)
            helper, call = _in_python(name, field, tensor, sample, survey)
            helpers.append(helper)
            body += call
    if any("decode_picture(" in helper for helper in helpers):
        helpers.insert(0, _DECODE_PICTURE)
    result = "image, label" if schema.label else "image"
    return "\n\n\n".join([*helpers, _function(spec, lists, [*body, f"return {result}"])])


def _plain_form(field: Field, tensor: TensorForm) -> Form | None:
    """Lists and text need no decoder, whatever the other field needs."""
    if field.encoding not in (*LISTS, "text") or field.shape is not None or field.in_feature_lists:
        return None
    return Form("text" if field.encoding == "text" else "array", tensor.dtype, int(tensor.shape != ()))


def _in_python(name: str, field: Field, tensor: TensorForm, sample: Sample, survey: Survey) -> tuple[str, list[str]]:
    values = [value for _, value in sample.values(field.key)]
    if tensor.dtype == "string" or survey.has_deep_colour:
        raise DataError(f"no short script decodes {field.key!r} exactly.", REWRITE, sample.place)
    kinds = {key: _size_kind(sample, key) for key in field.shape_keys}
    is_several = field.many or tensor.shape is None
    rank = len(tensor.shape or "hwc") - field.many
    is_npy = field.encoding == "tensor" and values[0].startswith(b"\x93")
    lines = NumpyText(field, rank, kinds, is_npy, name == "label").read(name == "image" and survey.mixes_encodings)
    if tensor.shape == () and field.shape is None:
        lines.append("value = value.reshape([])")
    keys = list(dict.fromkeys([field.key, *field.shape_keys]))
    stored = f"features[{field.key!a}]"
    is_whole = field.encoding in LISTS or field.wrapping == "split"
    each = f"{stored}.ravel()"
    if is_whole:
        each = stored if field.in_feature_lists else f"[{stored}]"
    if field.wrapping == "steps":
        each = f"[{stored}.ravel()]"
    if field.wrapping == "tensor":
        each = f"[string for one in {each} for string in TensorProto.FromString(one).string_val]"
    result = "values"
    if not field.many:
        result = "values[0] if len(values) == 1 else values" if is_several else "values[0]"
    helper = [
        f"def decode_{name}(*stored):",
        '    """TensorFlow has no exact decoder for this, so NumPy does it inside the same run."""',
        f"    features = dict(zip({keys!a}, stored))",
        "    values = []",
        f"    for value in {each}:",
        *(f"        {line}" for line in lines),
        "        values.append(value)",
        f"    return np.array({result}, {tensor.dtype!a})",
    ]
    arguments = ", ".join(f"features[{key!a}]" for key in keys)
    return "\n".join(helper), [f"{name} = tf.py_func(decode_{name}, [{arguments}], tf.{tensor.dtype})"]


def _size_kind(sample: Sample, key: str) -> str:
    if sample.kind(key) != "bytes_list":
        return sample.kind(key)
    value = sample.values(key)[0][1]
    if is_text(value) and any(byte in b"0123456789" for byte in value):
        return "text"
    return "raw" if try_tensor(value) is None else "tensor"


def _parse_everything(sample: Sample) -> str:
    kinds = {key: sample.kind(key) for key in sample.all_keys()}
    spec = {key: _any_length(kind) for key, kind in kinds.items() if kind != "unset" and not sample.in_lists(key)}
    in_lists = [key for key, kind in kinds.items() if kind != "unset" and sample.in_lists(key)]
    lists = {key: _any_length(kinds[key], True) for key in in_lists}
    return _function(spec, lists, ["return features"])


def _any_length(kind: str, in_lists: bool = False) -> str:
    dtype = _TYPES.get(kind, "tf.string")
    return (
        f"tf.io.VarLenFeature({dtype})"
        if in_lists
        else f"tf.io.FixedLenSequenceFeature([], {dtype}, allow_missing=True)"
    )


def _function(spec: dict[str, str], lists: dict[str, str], body: list[str]) -> str:
    def entries(features: dict[str, str]) -> list[str]:
        return [f"    {key!a}: {feature}," for key, feature in features.items()]

    lines = ["features = tf.io.parse_single_example(serialized, {", *entries(spec), "})"] if spec else ["features = {}"]
    if lists:
        lines += [
            "_, lists = tf.io.parse_single_sequence_example(serialized, sequence_features={",
            *entries(lists),
            "})",
            "for key, steps in lists.items():  # steps by values, short steps padded",
            "    features[key] = tf.sparse.to_dense(steps, tf.zeros([], steps.dtype))",
        ]
    return "\n".join(["def parse(serialized):", *(f"    {line}" for line in [*lines, *body])])
