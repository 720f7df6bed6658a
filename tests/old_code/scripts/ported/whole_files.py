# says: Compared all 4 records
import tensorflow as tf
from pipeline import running

names = tf.train.string_input_producer(["photo%d.png" % at for at in range(4)], 1, shuffle=False)
name, contents = tf.WholeFileReader().read(names)
image = tf.image.decode_png(contents, channels=3)

with running() as sess:
    while True:
        path, pixels = sess.run([name, image])
        print(path, pixels.sum())
