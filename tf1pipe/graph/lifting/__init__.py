"""From a queue pipeline's graph to a ``tf.data.Dataset``: ``planner`` makes a ``plan``, and ``assembly`` builds it."""
