"""``Writer``, shards, splits, and staging, which keeps a half-written file from replacing a whole one."""
