import tensorflow as tf
tf.app.flags.DEFINE_string("source", "cifar10.bin", "a CIFAR-10 batch")
FLAGS = tf.app.flags.FLAGS
def main(_):
    _, value = tf.FixedLengthRecordReader(3073).read(tf.train.string_input_producer([FLAGS.source]))
    record = tf.decode_raw(value, tf.uint8)
    label = tf.cast(tf.slice(record, [0], [1]), tf.int32)
    image = tf.transpose(tf.reshape(tf.slice(record, [1], [3072]), [3, 32, 32]), [1, 2, 0])
    image_batch, label_batch = tf.train.batch([image, label], batch_size=4)
    with tf.Session() as sess, tf.python_io.TFRecordWriter("out.tfrecords") as writer:
        coord = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(coord=coord)
        images, labels = sess.run([image_batch, label_batch])
        for i in range(4):
            pixels, number = images[i].tostring(), labels[i]
            assert number == i
            feature = {"image_raw": tf.train.Feature(bytes_list=tf.train.BytesList(value=[pixels])),
                       "label": tf.train.Feature(int64_list=tf.train.Int64List(value=[int(number[0])]))}
            writer.write(tf.train.Example(features=tf.train.Features(feature=feature)).SerializeToString())
        coord.request_stop()
        coord.join(threads)
tf.app.run()
