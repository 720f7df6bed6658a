"""What ``verify`` asks of a record whose checksums are sound."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import numpy as np

from tf1pipe.errors import DataError
from tf1pipe.formats.example.columns import read_columns
from tf1pipe.formats.example.features import Example, kind_of
from tf1pipe.formats.pictures.decoding import Picture
from tf1pipe.formats.tfrecord.chunks import Chunk
from tf1pipe.schema.decode.decoder import Checked, Decoder
from tf1pipe.schema.decode.numpy_ops import read_values
from tf1pipe.schema.decode.spans import as_uniform
from tf1pipe.schema.infer import keys

_ROUNDING = 1e-3


class RecordChecks(NamedTuple):
    decoder: Decoder
    kinds: dict[str, str]  # the usual kind of each key
    deep: bool

    def faults_in(self, chunk: Chunk) -> Iterator[DataError]:
        if self._is_plainly_sound(chunk):
            return
        for at, payload in enumerate(chunk.payloads()):
            try:
                record = self.decoder.check(payload)
                self._check_kinds(record.example)
            except DataError as error:
                yield _as_kind(error, "schema").at(chunk.place(at))
                continue
            for kind, check in (("picture", self._pictures), ("boxes", self._boxes), ("masks", self._masks)):
                try:
                    if self.deep:
                        check(record)
                except DataError as error:
                    yield _as_kind(error, kind).at(chunk.place(at))

    def _is_plainly_sound(self, chunk: Chunk) -> bool:
        schema = self.decoder.schema
        if schema.image is None or schema.image.is_picture:
            return False
        if self.deep and (schema.boxes or schema.masks or schema.other_images):
            return False
        columns = read_columns(chunk)
        if columns is None or any(self.kinds.get(key, one.kind) != one.kind for key, one in columns.items()):
            return False
        return as_uniform(self.decoder, chunk, 0, columns) is not None

    def _check_kinds(self, example: Example) -> None:
        for key, values in example.features.items():
            if len(values) and self.kinds.get(key, kind_of(values)) != kind_of(values):
                raise DataError(f"{key!r} is stored as {kind_of(values)} here, but as {self.kinds[key]} elsewhere.")

    def _pictures(self, record: Checked) -> None:
        schema, features = self.decoder.schema, record.example.features
        self.decoder.image(record.images)
        for field in schema.other_images:
            for image in read_values(field, record.example, self.decoder.limits):
                self.decoder.pixels(field, image)
        if schema.image and isinstance(record.images[0], Picture):
            for role, size in zip(("height", "width"), record.images[0].shape):
                stated = features.get(f"{schema.image.key.rpartition('/')[0]}/{role}".lstrip("/"), ())
                is_one_integer = kind_of(stated) == "int64_list" and len(stated) == 1
                if isinstance(stated, np.ndarray) and is_one_integer and stated[0] not in (size, 0):
                    raise DataError(f"the stored {role} is {stated[0]}, but the picture's is {size}.")

    def _boxes(self, record: Checked) -> None:
        boxes, label = self.decoder.boxes(record.example), self.decoder.schema.label
        if boxes is None or not record.images:
            return
        labels = np.asarray(record.label).size
        if label and keys.is_per_object(label.key) and labels != len(boxes):
            raise DataError(f"it has {len(boxes)} boxes, but {labels} labels under {label.key!r}.")
        # The Object Detection keys hold fractions of the picture. Under other keys, pixels are as likely.
        in_pixels = not self.decoder.schema.boxes[0].startswith("image/object/") and (boxes > 2).any()
        most = np.tile(record.images[0].shape[:2], 2) if in_pixels else 1
        for number, box in enumerate(boxes, 1):
            spelled = "box {} (ymin {:g}, xmin {:g}, ymax {:g}, xmax {:g})".format(number, *box)
            if not ((box >= -_ROUNDING) & (box <= most + _ROUNDING)).all():
                raise DataError(f"{spelled} lies outside the picture{'' if in_pixels else ', which spans 0 to 1'}.")
            if (box[:2] > box[2:]).any():
                raise DataError(f"{spelled} is inside out: a minimum is above its maximum.")

    def _masks(self, record: Checked) -> None:
        masks, field = self.decoder.masks(record.example), self.decoder.schema.masks
        if masks is None or field is None or not record.images:
            return
        size, picture = masks.shape[1:3] if field.many else masks.shape[:2], record.images[0].shape[:2]
        if masks.size and size != picture:
            raise DataError(f"the mask under {field.key!r} is {size} pixels, but the picture is {picture}.")
        counts = {len(record.example.features.get(key, ())) for key in self.decoder.schema.boxes}
        if field.many and len(self.decoder.schema.boxes) == 4 and len(counts) == 1 and len(masks) not in counts:
            raise DataError(f"it has {counts.pop()} boxes, but {len(masks)} masks under {field.key!r}.")


def _as_kind(error: DataError, kind: str) -> DataError:
    return DataError(error.cause, error.remedy, error.place, kind if error.kind == "record" else error.kind)
