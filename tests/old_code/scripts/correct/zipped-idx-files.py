import numpy as np
import tensorflow as tf
from pipeline import *
import struct
open("im.idx", "wb").write(struct.pack(">4i", 2051, 6, 28, 28) + bytes(range(196)) * 24)
open("lb.idx", "wb").write(struct.pack(">2i", 2049, 6) + bytes(range(6)))
im = tf.data.FixedLengthRecordDataset("im.idx", 784, header_bytes=16).map(lambda b: tf.reshape(tf.decode_raw(b, tf.uint8), [784]))
lb = tf.data.FixedLengthRecordDataset("lb.idx", 1, header_bytes=8).map(lambda b: tf.reshape(tf.decode_raw(b, tf.uint8), []))
drain(tf.data.Dataset.zip((im, lb)).cache().shuffle(5).batch(2).make_one_shot_iterator().get_next())
