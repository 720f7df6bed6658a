# finding: records-repeated note
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords", epochs=None)
with running() as sess:
    for epoch in range(2):
        labels = [label.eval() for _ in range(10)]
        images = [image.eval() for _ in range(10)]
