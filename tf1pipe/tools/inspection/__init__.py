"""``tf1pipe inspect``: a census of every record, and its report."""
