# says: compared at its inputs
import tensorflow as tf
import helpers
from pipeline import running


def inputs(size):
    filename_queue = tf.train.string_input_producer(["cifar10.bin"], num_epochs=3)
    record = helpers.read_cifar(filename_queue)
    image = tf.image.random_flip_left_right(tf.random_crop(record.image, [24, 24, 3]))
    return helpers.in_batches(image, record.label, size, shuffle=True)


images, labels = inputs(5)
seen = []
with running() as sess:
    while True:
        seen += sess.run([images, labels])[1].tolist()
print(sorted(seen), images.shape)
