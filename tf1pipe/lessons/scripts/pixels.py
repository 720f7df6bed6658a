"""Raw against encoded pixels, greyscale, and plotting the result"""

import os

os.environ.update(TF_CPP_MIN_LOG_LEVEL="3", TF_ENABLE_ONEDNN_OPTS="0")  # no start-up chatter
import numpy as np
import tensorflow.compat.v1 as tf
from PIL import Image

tf.logging.set_verbosity(tf.logging.ERROR)
tf.disable_v2_behavior()
SAMPLE = os.path.join(os.path.dirname(__file__), "sample.tfrecords")

# %% Two ways to store a picture
# A bytes feature may hold bare pixel values, or a whole PNG or JPEG file. Only its first bytes and size tell which.
tf.reset_default_graph()
record = list(tf.python_io.tf_record_iterator(SAMPLE))[7]
raw = tf.train.Example.FromString(record).features.feature["image_raw"].bytes_list.value[0]
pixels = np.frombuffer(raw, np.uint8).reshape(32, 32, 3)
sess = tf.Session()
png = sess.run(tf.image.encode_png(pixels))
print(f"raw: {len(raw)} bytes, starting {raw[:4]!r}; encoded: {len(png)} bytes, starting {png[:4]!r}")

# %% The mistake
# Treat the PNG as raw pixels.
try:
    sess.run(tf.reshape(tf.decode_raw(png, tf.uint8), [32, 32, 3]))
except tf.errors.InvalidArgumentError as error:
    print("wrong:", *[line.strip() for line in error.message.splitlines() if "Input to" in line])

# %% Why, and the fix
# decode_raw() decodes nothing: it views each byte as a number, so it gave one value per byte of the compressed file.
# The reshape gets the blame. Use decode_raw() for bare pixels only, and decode_png() or decode_jpeg() for files.
colour = sess.run(tf.image.decode_png(png, channels=3))
print("right:", colour.shape, "same pixels:", np.array_equal(colour, pixels))

# %% Greyscale
# channels=1 gives grey, but keeps a last axis of length 1. Pillow and older matplotlib refuse that shape, so drop
# the axis. For plt.imshow(), also pass cmap="gray", or it paints the picture in false colours.
grey = sess.run(tf.image.decode_png(png, channels=1))
try:
    Image.fromarray(grey)
except TypeError as error:
    print("wrong: shape", grey.shape, "-", error)
print("right: shape", grey[:, :, 0].shape, "- a picture of size", Image.fromarray(grey[:, :, 0]).size)

# %% Plotting
# plt.imshow() takes a colour picture of integers as 0 to 255, but one of floats as 0 to 1, and clips what is
# beyond. So a picture that was cast to float for a model comes out white (@ below) until you divide it by 255.
floats = colour.astype(np.float32)
views = [np.clip(floats, 0, 1), np.clip(floats / 255, 0, 1)]
print(f"wrong: {np.mean(views[0] == 1):.0%} white".ljust(20), f"right: {np.mean(views[1] == 1):.0%} white")
for rows in zip(*[view[::4, ::2].mean(axis=2) for view in views]):
    print(*["".join("....:+*@"[int(value * 7)] for value in row) for row in rows], sep=" " * 5)
# A notebook draws this last value in colour. In a script, add .show() or .save("pixels.png").
Image.fromarray((np.hstack(views) * 255).astype(np.uint8).repeat(8, axis=0).repeat(8, axis=1))
