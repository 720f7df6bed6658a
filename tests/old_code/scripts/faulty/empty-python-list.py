# finding: empty-input error
import numpy as np
import tensorflow as tf
from pipeline import *
names(*tf.gfile.Glob("nothing-*"))
