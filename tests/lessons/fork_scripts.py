"""``python fork_scripts.py OUT SCRIPT...``: run each script in a child of one process that has imported TensorFlow.

The import takes most of a lesson's time. Each child leaves OUT/NAME.out and OUT/NAME.err, and OUT/NAME.ok if it ran
to its end.
"""

import os
import runpy
import signal
import sys
import traceback
from pathlib import Path


def run(script, out):
    signal.alarm(120)
    for stream, suffix in [(1, ".out"), (2, ".err")]:
        os.dup2(os.open(out.with_suffix(suffix), os.O_WRONLY | os.O_CREAT), stream)
    try:
        runpy.run_path(script, run_name="__main__")
        out.with_suffix(".ok").touch()
    except BaseException:
        traceback.print_exc()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__":
    os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")
    sys.modules.update(tf1pipe=None, matplotlib=None)  # importing either now fails
    import tensorflow.compat.v1  # noqa: F401

    for script in sys.argv[2:]:
        if os.fork() == 0:
            run(script, Path(sys.argv[1], Path(script).name))
        os.wait()
