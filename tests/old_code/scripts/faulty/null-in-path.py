# finding: missing-file error
# says: shards\x00.tfrecords
import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("shards\0.tfrecords"))
