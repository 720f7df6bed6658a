# finding: runner-error error
# says: IndexError
import numpy as np
import tensorflow as tf
from pipeline import *
queue, item = tf.FIFOQueue(4, tf.int32), tf.placeholder(tf.int32)
put, take, sess = queue.enqueue(item), queue.dequeue(), tf.Session()
def feed():
    for index in range(5):
        sess.run(put, {item: [1, 2][index]})  #!
threading.Thread(target=feed).start()
for _ in range(5):
    sess.run(take)
