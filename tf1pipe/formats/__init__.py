"""What the bytes are: TFRecord frames, Examples, pictures, CIFAR and IDX."""
