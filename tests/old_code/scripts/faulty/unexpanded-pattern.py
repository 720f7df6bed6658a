# finding: missing-file error
# says: do not expand
import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("*.tfrecords"))
