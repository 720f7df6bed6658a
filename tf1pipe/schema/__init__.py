"""What the bytes mean: the model, the user's overrides, and files of class names."""
