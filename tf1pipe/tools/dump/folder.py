"""The output folder: claiming it, keeping its two lists true, and tidying after a fault or a kill.

A record's files are complete before its lines are written, and the manifest is written before ``labels.txt``. So the
manifest names everything that a dump wrote, except for records that were under way when it stopped.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import Any, Iterator

from tf1pipe.errors import DataError, Place, UsageError
from tf1pipe.formats.example.json_values import Json
from tf1pipe.tools.dump.names import LABELS, MANIFEST, PART, RECORD_FILE, UNFINISHED
from tf1pipe.tools.dump.pages import FORMAT_VERSION, Page


class Folder:
    def __init__(self, path: str) -> None:
        self.path = path
        self.records = 0
        self.last = 0  # the number of the last record that is listed
        self.foreign: frozenset[str] = frozenset()

    def check_free(self, may_be_used: bool) -> None:
        """Refuse early, before any long work."""
        if os.path.lexists(self.path) and not os.path.isdir(self.path):
            raise UsageError(f"{Place(self.path)} is a file. Pass a folder to -o.")
        if not may_be_used and os.path.isdir(self.path) and os.listdir(self.path):
            remedy = "Pass another folder, --overwrite to replace an earlier dump, or --resume to finish one."
            raise UsageError(f"{Place(self.path)} is not empty. {remedy}")

    def claim(self, fingerprint: str, stamps: list[str], resume: bool) -> None:
        """Remove an earlier dump, or with ``resume`` take it up where its lists end."""
        os.makedirs(self.path, exist_ok=True)
        state = self._state()
        first = next(self._manifest(), (0, None))[1]
        if state is None and first is None:
            self._refuse_strangers(resume)
        if state is not None:
            self.foreign = frozenset(state["foreign"])
        earlier = state or first
        if resume and earlier:
            inputs_changed = state is not None and state["stamps"] != stamps
            if earlier["job"] != fingerprint or inputs_changed:
                remedy = "Resume with the same ones, or start again with --overwrite."
                raise UsageError(
                    f"{Place(self.path)} was dumped from other input files or with other options. {remedy}"
                )
            self._trim_lists()
        else:
            self._remove_listed()
        if state is not None:
            self.remove_unlisted()
        self.foreign = frozenset(name for name, number in self._record_files() if number > self.last)
        state = {
            "format_version": FORMAT_VERSION,
            "job": fingerprint,
            "stamps": stamps,
            "foreign": sorted(self.foreign),
        }
        with open(self._at(PART + "state"), "w", encoding="utf-8") as file:
            json.dump(state, file)
        os.replace(self._at(PART + "state"), self._at(UNFINISHED))
        for name in (MANIFEST, LABELS):
            open(self._at(name), "ab").close()

    def append(self, page: Page) -> None:
        """Add whole lines to both lists, or to neither."""
        sizes = {name: os.path.getsize(self._at(name)) for name in (MANIFEST, LABELS)}
        listed = self.records, self.last
        try:
            for name, text in ((MANIFEST, page.manifest), (LABELS, page.labels)):
                with open(self._at(name), "ab") as file:
                    file.write(text.encode())
            self.records, self.last = self.records + page.records, page.last
        except BaseException as error:
            self.records, self.last = listed
            for other, size in sizes.items():
                os.truncate(self._at(other), size)
            if isinstance(error, OSError):
                raise OSError(error.errno, error.strerror, self._at(name)) from None
            raise

    def release(self) -> None:
        """Mark the dump as no longer under way. One that holds nothing leaves nothing."""
        for name in [UNFINISHED] if self.records else [LABELS, MANIFEST, UNFINISHED]:
            os.unlink(self._at(name))

    def remove_unlisted(self, seconds: float = float("inf")) -> None:
        """Remove the files of records that were under way."""
        deadline = time.monotonic() + seconds
        folders = set()
        for name, number in self._record_files():
            if time.monotonic() > deadline:
                return
            if number > self.last and name not in self.foreign:
                os.unlink(self._at(name))
                folders.add(os.path.dirname(name))
        for name in os.listdir(self.path):
            if name.startswith(PART):
                os.unlink(self._at(name))
        self._remove_if_empty(folders)

    def _at(self, name: str) -> str:
        return os.path.join(self.path, name)

    def _state(self) -> Json | None:
        try:
            with open(self._at(UNFINISHED), encoding="utf-8") as file:
                state = json.load(file)
            return {name: state[name] for name in ("job", "stamps", "foreign")}
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None

    def _refuse_strangers(self, resume: bool) -> None:
        names = [name for name in os.listdir(self.path) if not name.startswith(PART)]
        if resume and names:
            raise UsageError(f"{Place(self.path)} holds no dump to resume. Pass an empty folder, or --overwrite.")
        for name in {LABELS, MANIFEST} & set(names):
            raise DataError("no dump wrote this file.", "Move it, or dump elsewhere.", Place(self._at(name)))

    def _manifest(self) -> Iterator[tuple[int, Any]]:
        """Each whole line's length in bytes, and its entry."""
        with suppress(FileNotFoundError), open(self._at(MANIFEST), "rb") as file:
            for line in file:
                try:
                    entry = json.loads(line)
                    is_ours = {"format_version", "file", "number", "job"} <= set(entry) and line.endswith(b"\n")
                except (ValueError, TypeError):
                    return
                if not is_ours:
                    return
                yield len(line), entry

    def _trim_lists(self) -> None:
        """Cut both lists after the last record that both name and whose files are there."""
        manifest_size = labels_size = 0
        with open(self._at(LABELS), "a+b") as labels:
            labels.seek(0)
            for (size, entry), line in zip(self._manifest(), labels):
                if not line.endswith(b"\n") or not all(os.path.exists(self._at(name)) for name in _files_of(entry)):
                    break
                manifest_size, labels_size = manifest_size + size, labels_size + len(line)
                self.records, self.last = self.records + 1, entry["number"]
        self._remove_listed(after=self.last, lists=False)
        for name, size in ((LABELS, labels_size), (MANIFEST, manifest_size)):
            with open(self._at(name), "ab") as file:
                file.truncate(size)

    def _remove_listed(self, after: int = 0, lists: bool = True) -> None:
        root, folders = os.path.realpath(self.path), {"": True}
        for _, entry in self._manifest():
            for name in _files_of(entry) if entry["number"] > after else []:
                # A manifest is data too, and may not point outside the folder.
                folder, base = os.path.split(name)
                if folder not in folders:
                    folders[folder] = os.path.realpath(self._at(folder)).startswith(os.path.join(root, ""))
                if folders[folder] and RECORD_FILE.fullmatch(base):
                    with suppress(FileNotFoundError):
                        os.unlink(self._at(name))
        self._remove_if_empty({folder for folder, is_inside in folders.items() if is_inside})
        for name in (LABELS, MANIFEST) if lists else ():
            with suppress(FileNotFoundError):
                os.unlink(self._at(name))

    def _remove_if_empty(self, folders: set[str]) -> None:
        for folder in sorted(folders | set(map(os.path.dirname, folders)), reverse=True):
            if folder:
                with suppress(OSError):
                    os.rmdir(self._at(folder))

    def _record_files(self, folder: str = "", depth: int = 2) -> Iterator[tuple[str, int]]:
        """Every file that is named as a record's would be, with its number."""
        with os.scandir(self._at(folder)) as entries:
            for entry in entries:
                match = RECORD_FILE.fullmatch(entry.name)
                if match:
                    yield folder + entry.name, int(match[1])
                elif depth and entry.is_dir(follow_symlinks=False) and os.access(entry.path, os.R_OK):
                    yield from self._record_files(f"{folder}{entry.name}/", depth - 1)


def _files_of(entry: Json) -> list[str]:
    return [str(name) for name in (entry["file"], *entry.get("other_files", ()))]
