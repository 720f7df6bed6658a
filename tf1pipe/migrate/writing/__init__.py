"""Write queue pipelines with ``tf.data``: stages in, source out. Nothing here runs the script or imports TensorFlow."""

from tf1pipe.migrate.writing.attempts import write

__all__ = ["write"]
