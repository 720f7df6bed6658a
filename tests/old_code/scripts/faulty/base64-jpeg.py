# finding: wrong-decoder error
# says: base64
import numpy as np
import tensorflow as tf
from pipeline import *
stored = parse(names("base64.tfrecords"))["image_raw"]
drain(tf.image.decode_image(stored))  #!
