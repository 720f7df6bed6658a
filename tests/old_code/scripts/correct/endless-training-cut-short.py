# finding: records-repeated note
# options: --max-runs 30
import numpy as np
import tensorflow as tf
from pipeline import *
drain(dataset("raw.tfrecords").shuffle(10).repeat().batch(4).make_one_shot_iterator().get_next())
