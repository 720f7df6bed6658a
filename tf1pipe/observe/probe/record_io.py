"""Record the TFRecord files that the script writes, or reads outside any graph."""

from __future__ import annotations

import os
import sys
from typing import Any

from tf1pipe.observe.probe.channel import Channel
from tf1pipe.observe.probe.patching import around
from tf1pipe.observe.probe.sessions import Sessions
from tf1pipe.observe.probe.sites import site_of


class RecordFiles:
    def __init__(self, channel: Channel, sessions: Sessions) -> None:
        self._channel = channel
        self._sessions = sessions
        # By path. A writer is not kept alive here, since its destructor may be what closes the file.
        self.unclosed: dict[str, dict[str, Any]] = {}
        self._by_writer: dict[int, dict[str, Any]] = {}

    def install(self, tensorflow: Any) -> None:
        from tensorflow.python.lib.io import tf_record

        @around(tf_record.TFRecordWriter, "__init__")
        def create(proceed: Any, writer: Any, path: Any, *args: Any, **keywords: Any) -> None:
            proceed(writer, path, *args, **keywords)
            name = os.fsdecode(path)
            entry = {"path": name if "://" in name else os.path.abspath(name), "site": site_of(sys._getframe()), "n": 0}
            self._by_writer[id(writer)] = self.unclosed[str(entry["path"])] = entry

        @around(tf_record.TFRecordWriter, "write")
        def write(proceed: Any, writer: Any, record: Any) -> None:
            proceed(writer, record)
            self._by_writer.get(id(writer), {"n": 0})["n"] += 1

        def close(proceed: Any, writer: Any, *args: Any) -> Any:
            entry = self._by_writer.pop(id(writer), None)
            if entry and self.unclosed.get(entry["path"]) is entry:
                del self.unclosed[entry["path"]]
            return proceed(writer, *args)

        around(tf_record.TFRecordWriter, "close")(close)
        around(tf_record.TFRecordWriter, "__exit__")(close)

        @around(tf_record, "tf_record_iterator")
        def iterate(proceed: Any, path: Any, options: Any = None) -> Any:
            site = site_of(sys._getframe())
            if site and isinstance(path, (str, bytes, os.PathLike)):
                compression = tf_record.TFRecordOptions.get_compression_type_string(options)
                state = self._sessions.state()
                self._channel.send(
                    "read", True, path=os.fsdecode(path), compression=compression, site=site, state=state
                )
            return proceed(path, options)

        v1 = tensorflow.compat.v1
        for api in (tensorflow, v1) if tensorflow.__version__.startswith("1.") else (v1,):
            api.python_io.tf_record_iterator = api.io.tf_record_iterator = tf_record.tf_record_iterator
