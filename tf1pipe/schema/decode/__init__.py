"""The one decode recipe, its NumPy operations, and records checked against a schema."""
