"""The Example inside a record: its messages, features, columns and serialised tensors."""
