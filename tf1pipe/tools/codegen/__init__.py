"""A script that reads some record files without tf1pipe."""
