# finding: threads-not-joined warning
# says: Attempted to use a closed Session
import numpy as np
import tensorflow as tf
from pipeline import *
queue = tf.FIFOQueue(1, tf.int32)
put = queue.enqueue(1)
def feed():
    while True:
        sess.run(put)  #!
        time.sleep(0.2)
with tf.Session() as sess:
    threading.Thread(target=feed).start()
    sess.run(queue.dequeue())
