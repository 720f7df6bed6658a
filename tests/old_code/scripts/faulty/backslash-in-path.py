# finding: missing-file error
# says: data\train\all
# says: raw string
import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("data\train\all.tfrecords".replace("\a", "\\a")))
