"""How a script begins and ends: graph mode, and threads that nothing waits for."""

from __future__ import annotations

import re
from typing import Iterator

from tf1pipe.doctor.findings import Finding, Site, quoted
from tf1pipe.doctor.history import History

STOP_AND_JOIN = (
    "Stop the threads and wait for them, before the session closes:\n"
    "coord = tf.train.Coordinator()\n"
    "threads = tf.train.start_queue_runners(sess, coord)\n"
    "try:\n    ...\nfinally:\n    coord.request_stop()\n    coord.join(threads)"
)
CLOSE_QUEUE = (
    "Close each hand-made queue, which wakes the threads that wait on it, and then join them:\n"
    "coord.request_stop()\nsess.run(queue.close(cancel_pending_enqueues=True))\ncoord.join(threads)"
)
_GRAPH_MODE = (
    "Add this after the imports, or build and run everything inside `with tf.Graph().as_default():`\n"
    "tf.compat.v1.disable_eager_execution()\n"
    "To stay eager instead, read with tf.data:\nfor record in tf.data.TFRecordDataset(filenames): ..."
)
_EAGER_TEXT = re.compile(
    r"(?i)eager execution is enabled|not compatible with eager|Session graph is empty|iterator has not been initialized"
    r"|Fetch argument None|Argument `fetch` = None|eval is not supported when eager"
)


def eager_mode(history: History) -> Iterator[Finding]:
    fatal = history.fatal
    if fatal and history.failed_eagerly and _EAGER_TEXT.search(fatal.text):
        message = f"This line is written for graph mode, but eager execution is on. TensorFlow says: {fatal.cause}"
        yield Finding("eager-mode", fatal.site, message, _GRAPH_MODE)
    elif history.state["half_migrated"] and (True in history.eager_sites or (history.eager_sites and history.steps)):
        message = (
            "The script uses tf.compat.v1 but is not in graph mode at this line. That works here only because tf1pipe "
            "switches eager execution off. Under plain python on TensorFlow 2, it fails."
        )
        yield Finding("eager-mode", history.eager_sites.get(True) or history.eager_sites[False], message, _GRAPH_MODE)


def unjoined_threads(history: History) -> Iterator[Finding]:
    fatal = history.fatal
    if fatal and "threads still running" in fatal.text:
        yield Finding(
            "threads-not-joined", fatal.site, f"{fatal.cause}. They wait on a queue that is still open.", CLOSE_QUEUE
        )
    # An exception skips the end of a script, so a missing join is then a symptom.
    if fatal and fatal.error != "CancelledError" and "closed Session" not in fatal.text:
        return
    for session in history.sessions.values():
        if not session.unjoined:
            continue
        left = session.unjoined[0]
        who = (
            f"the runner threads of {quoted(left['queue'])}"
            if "queue" in left
            else f"the thread {quoted(left['thread'])}"
        )
        message = (
            f"The session ends before {who} {'are' if 'queue' in left else 'is'} stopped and joined. The results are "
            "unaffected, but it can print 'Enqueue operation was cancelled' or 'Attempted to use a closed Session', "
            "and an error in a thread goes unseen."
        )
        fix = STOP_AND_JOIN if "queue" in left else CLOSE_QUEUE
        yield Finding("threads-not-joined", Site.of(left["site"]), message, fix, "error" if fatal else "warning")
