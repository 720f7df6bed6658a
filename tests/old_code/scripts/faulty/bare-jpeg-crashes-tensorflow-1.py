# finding: spec-mismatch error
# says: bare JPEG
import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("bare.tfrecords"))
