# finding: split-fetch error
# says: two separate calls
import numpy as np
import tensorflow as tf
from pipeline import *
iterator = dataset("raw.tfrecords").make_one_shot_iterator()
image = iterator.get_next()[0]
label = iterator.get_next()[1]  #!
drain([image, label])
