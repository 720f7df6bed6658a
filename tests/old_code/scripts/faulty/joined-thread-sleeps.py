# finding: stalled error
# says: running or sleeping
# options: --timeout 2
import numpy as np
import tensorflow as tf
from pipeline import *
tf.Session().run(tf.constant(1))
thread = threading.Thread(target=lambda: time.sleep(1000))
thread.start()
tf.train.Coordinator().join([thread])  #!
