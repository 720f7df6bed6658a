"""One record and its line: whether the line changes the label, whether it may, and the record that results."""

from __future__ import annotations

import re
from typing import Callable, NamedTuple

import numpy as np

from tf1pipe.errors import DataError, counted
from tf1pipe.formats.example.conventions import DTYPE, SHAPE
from tf1pipe.formats.example.features import Example, Values, parse_example
from tf1pipe.schema.decode.decoder import Decoder, Label
from tf1pipe.schema.infer import keys
from tf1pipe.schema.model import Field, Schema
from tf1pipe.tools.convert.relabel.classes import Classes, Value, hot_position
from tf1pipe.tools.convert.relabel.edited_list import Line
from tf1pipe.tools.convert.relabel.meaning import LineReader, Meant, array_file
from tf1pipe.tools.convert.relabel.storing import has_fixed_size, with_label
from tf1pipe.tools.dump.names import label_folder


def is_per_object(schema: Schema) -> bool:
    """Whether each label goes with a box or a mask."""
    field = schema.label
    has_objects = bool(schema.boxes or (schema.masks and schema.masks.many))
    return field is not None and (keys.is_per_object(field.key) or (has_objects and field.many))


def texts_of(schema: Schema, example: Example) -> list[bytes]:
    texts = example.features.get(schema.label_text or "")
    return texts if isinstance(texts, list) else []


def flat(label: Label) -> np.ndarray:
    """Text stays Python's, since NumPy's would lose trailing NULs."""
    values = np.array([label], object) if isinstance(label, str) else np.ravel(np.asarray(label))
    return values.astype(object) if values.dtype.kind == "U" else values


def folder_of(line: Line) -> str:
    """The class folder, if the path has one. ``--per-folder`` puts a numbered one inside it."""
    folders = [part for part in re.split(r"[/\\]", line.picture)[:-1] if not re.fullmatch(r"\d{5,}", part)]
    return folders[-1] if folders else ""


class Editor(NamedTuple):
    decoder: Decoder
    classes: Classes
    line: Line
    note: Callable[[str, str], None]  # takes the kind of a doubt, and its words
    list_has_labels: bool

    def edited(self, position: int, payload: bytes) -> bytes:
        """The payload itself if nothing changes."""
        field, example = self.decoder.schema.label, parse_example(payload)
        if field is None:
            raise self.line.error("it has a label, but the records have none.", "Name their key with --label-key.")
        label = self.decoder.label(example)
        old = flat(label)
        meant = self._meant(field, label, position)
        is_same = _are_equal(meant.values, old)
        if not is_same:
            self._check_size(field, example, old, meant.values)
        texts = self._texts(example, old, meant)
        if is_same and not texts:
            result = payload
        else:
            result = self._stored(payload, example, field, meant.values, texts)
            self._note_doubts(field, example, meant.values, texts)
        self._check_folder(example, parse_example(result))
        return result

    def _meant(self, field: Field, label: Label, position: int) -> Meant:
        reader, path = LineReader(self.line, flat(label), self.classes, self.note), array_file(self.line)
        if path and field.encoding != "text":
            return reader.from_array(path, position, np.shape(label))  # type: ignore[arg-type]
        return reader.from_words(is_single=reader.old.size == 1 and not field.many)

    def _check_size(self, field: Field, example: Example, old: np.ndarray, new: np.ndarray) -> None:
        if new.size == old.size:
            return
        if not self.list_has_labels:
            remedy = "To go by the pictures' names alone and change no label, pass --label-key ''."
            raise self.line.error("it has no label, and nor has any other line.", remedy)
        if not new.size and len(self.classes.sizes) == 1:
            raise self.line.error("it has no label.", "Write one, or remove the line to leave the record out.")
        cause = f"it has {counted(new.size, 'label')}, but the record holds {old.size}"
        if is_per_object(self.decoder.schema):
            raise self.line.error(f"{cause}, one for each object.", "Keep their number and their order.")
        if self.classes.sizes == {1} or self.classes.is_one_hot or has_fixed_size(field, example):
            remedy = "Put a name with spaces in double quotes, or pick one column of several with --label-column."
            raise self.line.error(f"{cause}.", remedy if old.size == 1 else "Keep their number.")
        if len(self.classes.sizes) == 1:
            self.note("size", f"{cause}, as all others do. A reader that expects that many will fail.")

    def _classes_in(self, values: np.ndarray) -> list[Value]:
        hot = hot_position(values) if self.classes.is_one_hot else None
        return list(values.tolist()) if hot is None else [hot]

    def _texts(self, example: Example, old: np.ndarray, meant: Meant) -> dict[str, Values]:
        """The class text, if it changes. A name that was typed also mends a text that disagrees with its id."""
        schema = self.decoder.schema
        texts, olds, news = texts_of(schema, example), self._classes_in(old), self._classes_in(meant.values)
        if schema.label_text not in example.features or len(texts) != len(olds) or (texts and not any(texts)):
            return {}
        own = dict(zip(olds, texts))
        made = []
        for at, value in enumerate(news):
            is_kept = value == olds[at] if len(news) == len(olds) else value in own
            if is_kept and value not in meant.named:
                made.append(texts[at] if len(news) == len(olds) else own[value])
            elif value in self.classes.names:
                made.append(self.classes.names[value].encode("utf-8", "surrogateescape"))
            else:
                cause = f"no class has the number {value}, so {schema.label_text!r} cannot be given its name."
                raise self.line.error(cause, f"The labels are {self.classes.listed()}. --label-map can name more.")
        return {} if made == texts else {str(schema.label_text): made}

    def _stored(
        self, payload: bytes, example: Example, field: Field, values: np.ndarray, texts: dict[str, Values]
    ) -> bytes:
        """The result is read back, so a form that cannot be written again is refused whatever it is."""
        try:
            result = with_label(payload, example, field, values, texts)
            if not field.is_picture and _are_equal(flat(self.decoder.label(parse_example(result))), values):
                return result
        except (DataError, UnicodeEncodeError):
            pass
        cause = f"this label cannot be stored in the form that {field.key!r} has."
        raise self.line.error(cause, "Leave it as it was, and change it with tf1pipe.Writer.")

    def _note_doubts(self, field: Field, example: Example, values: np.ndarray, texts: dict[str, Values]) -> None:
        if self.classes.is_one_hot and hot_position(values) is None:
            self.note("hot", "the label is not one-hot, unlike all that the records have.")
        elif self.classes.values and (values.dtype.kind != "f" or self.classes.names):
            for value in [value for value in self._classes_in(values) if value not in self.classes.values][:1]:
                self.note("new", f"{value!r:.60} is a new label: no record had it, and no class list names it.")
        known = {field.key, field.key + DTYPE, field.key + SHAPE, *texts, *self.decoder.schema._pixel_keys}
        stale = [key for key in keys.label_keys(example.features) if key not in known and len(example.features[key])]
        stale = [key for key in stale if keys.is_per_object(key) == keys.is_per_object(field.key)]
        if stale:
            listed = " and ".join(map(repr, stale[:3]))
            self.note("stale", f"the label changes under {field.key!r} alone. What is under {listed} stays as it was.")

    def _check_folder(self, before: Example, after: Example) -> None:
        """A path that names another class is an edit that the label lacks, or a sign of other records."""
        folder = folder_of(self.line)
        if folder not in self.classes.folders:
            return
        old, new = (label_folder(self.decoder.label_names(one, self.decoder.label(one))) for one in (before, after))
        if folder not in (old, new):
            remedy = "Only the label counts: correct it or the path. Or the files are not in the order of the dump."
            raise self.line.error(f"its folder is {folder!r}, but its label is {new!r}.", remedy)


def _are_equal(one: np.ndarray, other: np.ndarray) -> bool:
    """NaN is itself here."""
    return one.size == other.size and bool(np.all((one == other) | ((one != one) & (other != other))))
