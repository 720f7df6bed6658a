# says: Both are endless
import tensorflow as tf
from pipeline import running

words = tf.constant(list(range(100, 112)))
step = tf.train.range_input_producer(4, shuffle=False).dequeue()
window = words[step * 3 : step * 3 + 3]

with running() as sess:
    for _ in range(9):
        print(sess.run(window))
