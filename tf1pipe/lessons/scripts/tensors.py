"""A Tensor is not an array: graph, session, run"""

import os

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")  # no start-up chatter
import tensorflow.compat.v1 as tf
from PIL import Image

tf.logging.set_verbosity(tf.logging.ERROR)
tf.disable_v2_behavior()
SAMPLE = os.path.join(os.path.dirname(__file__), "sample.tfrecords")

# %% Build a graph
# These lines look as if they decode the first record. Look at what they return.
tf.reset_default_graph()
record = next(tf.python_io.tf_record_iterator(SAMPLE))
spec = {"image_raw": tf.FixedLenFeature([], tf.string), "label": tf.FixedLenFeature([], tf.int64)}
features = tf.parse_single_example(record, spec)
image = tf.reshape(tf.decode_raw(features["image_raw"], tf.uint8), [32, 32, 3])
label = features["label"]
print("image is", image)

# %% The mistake
# Use the tensors as if they held values. The first record's label is 0.
print("wrong: label == 0 is", label == 0)
try:
    Image.fromarray(image)
except (AttributeError, TypeError) as error:
    print("wrong: Pillow says", error)

# %% Why
# Nothing has been decoded. Each call only added an operation to a graph, which is a plan of work. A Tensor names
# the result of one operation: it has a type and a shape, but no value. So Pillow finds no pixels, and == compares
# the name itself with 0 and says no, without any error. Here are the plan's steps, constants left out.
steps = [op.type for op in tf.get_default_graph().get_operations() if op.type != "Const"]
print("graph:", " -> ".join(steps))

# %% The fix
# A Session carries out the plan. sess.run() runs the operations that its arguments need and returns NumPy values.
# Give those new names: after `image = sess.run(image)` the tensor is gone, and you cannot run it again.
with tf.Session() as sess:
    image_value, label_value = sess.run([image, label])
print("right: label_value == 0 is", label_value == 0)
print("right: image_value is", type(image_value).__name__, image_value.shape, image_value.dtype)
print("right: Pillow makes a picture of size", Image.fromarray(image_value).size)

# %% Every run does the work again
# A tensor does not remember its last value. What lasts from one run to the next (a variable, a queue, a place in
# a file) lives in the session, and a new session starts afresh. The later lessons all follow from this.
counter = tf.Variable(0)
count = tf.assign_add(counter, 1)
for name in ["first", "second"]:
    with tf.Session() as sess:
        sess.run(counter.initializer)
        print(name, "session, three runs:", [int(sess.run(count)) for _ in range(3)])
