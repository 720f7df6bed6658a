# finding: planar-reshape error
# says: 'image_raw'
import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("planar.tfrecords"))
