"""Writing record files: the Writer, shards, splits and the sources that convert reads."""
