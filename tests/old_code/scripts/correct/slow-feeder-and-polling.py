import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(2, tf.int32)
put, take, sess = queue.enqueue(1), queue.dequeue(), tf.Session()
feeder = threading.Thread(target=lambda: (time.sleep(1), sess.run(put)))
feeder.start()
while True:
    with contextlib.suppress(tf.errors.DeadlineExceededError):
        sess.run(take, options=tf.RunOptions(timeout_in_ms=100))
        break
feeder.join()
