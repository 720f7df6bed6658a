"""Input pipelines for people's own graphs. TensorFlow is imported when one of these is first called."""

from tf1pipe.graph.inputs import dataset, iterator_inputs, queue_inputs
from tf1pipe.graph.lifting.lift import to_dataset
from tf1pipe.graph.runners import queue_runners

__all__ = ["dataset", "iterator_inputs", "queue_inputs", "queue_runners", "to_dataset"]
