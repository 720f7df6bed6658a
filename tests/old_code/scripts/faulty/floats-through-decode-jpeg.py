# finding: wrong-decoder error
# says: tf.float32), [8, 8, 3]
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.image.decode_jpeg(parse(names("float32.tfrecords"))["image_raw"]))  #!
