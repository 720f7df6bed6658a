# finding: wrong-decoder error
# says: printed form
import numpy as np
import tensorflow as tf
from pipeline import *
drain(tf.image.decode_jpeg(parse(names("printed.tfrecords"))["image_raw"]))  #!
