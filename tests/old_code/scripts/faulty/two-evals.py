# finding: split-fetch error
# says: 'label'
# says: 'image_raw'
import numpy as np
import tensorflow as tf
from pipeline import *
image, label = read("raw.tfrecords")
with running() as sess:
    for _ in range(5):
        pixels = image.eval()
        number = label.eval()  #!
