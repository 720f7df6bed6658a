"""Where bytes come from: storage, paths, the kind of a file, compression, text and size limits."""
