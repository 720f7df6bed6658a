# finding: corrupt-file error
# says: record 11
import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("cut-header.tfrecords"))
