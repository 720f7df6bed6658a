"""``tf1pipe migrate``: find a script's queue pipelines, write them with ``tf.data``, and prove the two the same."""
