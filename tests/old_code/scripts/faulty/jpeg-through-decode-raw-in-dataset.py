# finding: wrong-decoder error
# says: decode_jpeg
import numpy as np
import tensorflow as tf
from pipeline import *
drain(dataset("jpeg.tfrecords").batch(2).make_one_shot_iterator().get_next())
