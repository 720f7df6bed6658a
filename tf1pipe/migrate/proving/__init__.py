"""Read the old input and the new one, and say whether they are the same.

``queues`` and ``datasets`` gather ``evidence`` in the script's process, and ``verdict`` judges it without TensorFlow.
"""
