import tensorflow as tf
if not tf.__version__.startswith("1."):
    assert len([record.numpy() for record in tf.data.TFRecordDataset("raw.tfrecords")]) == 10
