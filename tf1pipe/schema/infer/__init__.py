"""Working out a schema from a sample of records. Start at ``inference.py``."""
