"""``tf1pipe verify``: every fault in record files, and the salvage of what is intact."""
