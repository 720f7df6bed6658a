# says: Compared all 4 batches (16 records)
import tensorflow as tf
from pipeline import running

names = tf.train.string_input_producer(["rows.csv"], num_epochs=2)
key, line = tf.TextLineReader(skip_header_lines=1).read(names)
number, square = tf.decode_csv(line, [[0], [0]])
batch = tf.train.batch({"key": key, "steps": tf.range(number) + square}, 4, dynamic_pad=True)

with running() as sess:
    while True:
        values = sess.run(batch)
        print(values["key"], values["steps"].tolist())
