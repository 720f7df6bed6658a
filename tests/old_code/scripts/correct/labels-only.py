import numpy as np
import tensorflow as tf
from pipeline import *
drain(read("raw.tfrecords")[1])
