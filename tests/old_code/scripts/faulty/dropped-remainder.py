# finding: tail-dropped warning
# says: 2 of 20 records
import numpy as np
import tensorflow as tf
from pipeline import *
data = dataset("raw.tfrecords", "more.tfrecords").batch(3, drop_remainder=True)  #!
drain(data.make_one_shot_iterator().get_next())
