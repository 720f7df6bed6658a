"""The part of ``migrate`` that runs in the script's process, beside the doctor's probe.

As there, the script must be the first to import NumPy, so ``inputs`` is loaded only once TensorFlow has been.
"""
