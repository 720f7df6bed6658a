import numpy as np
import tensorflow as tf
from pipeline import *
iterator = dataset("raw.tfrecords").make_one_shot_iterator()
image, label = iterator.get_next()
drain([image, label])
