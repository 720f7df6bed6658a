import numpy as np
import tensorflow as tf
from pipeline import *
import multiprocessing as mp
def work(q):
    time.sleep(3); q.put(1)
mq = mp.get_context("fork").Queue(); p = mp.get_context("fork").Process(target=work, args=(mq,)); p.start()
q = tf.FIFOQueue(2, tf.int32); ph = tf.placeholder(tf.int32); put = q.enqueue(ph); take = q.dequeue(); sess = tf.Session()
t = threading.Thread(target=lambda: sess.run(put, {ph: mq.get()})); t.start()
print(sess.run(take)); t.join(); p.join()
