# says: the same records in each epoch
import tensorflow as tf
from pipeline import running

paths = ["photo%d.png" % at for at in range(4)]
path, label = tf.train.slice_input_producer([paths, [0, 1, 2, 3]], num_epochs=3, seed=4)
image = tf.image.decode_png(tf.read_file(path), 3)
image.set_shape([8, 8, 3])
images, labels = tf.train.batch([image, label], 2)

seen = []
with running() as sess:
    while True:
        pixels, numbers = sess.run([images, labels])
        seen += zip(pixels.sum(axis=(1, 2, 3)).tolist(), numbers.tolist())
print(sorted(seen))
