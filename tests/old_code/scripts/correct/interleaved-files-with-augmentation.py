import numpy as np
import tensorflow as tf
from pipeline import *
files = tf.data.Dataset.list_files("[rm][ao]*.tfrecords")
data = files.interleave(tf.data.TFRecordDataset, 2).shuffle(20)
def augment(record):
    image, label = decode(tf.parse_single_example(record, SPEC))
    return {"image": tf.image.random_flip_left_right(image) if label > 2 else image, "label": label}
drain(data.map(augment, num_parallel_calls=2).batch(3).prefetch(1).make_one_shot_iterator().get_next())
