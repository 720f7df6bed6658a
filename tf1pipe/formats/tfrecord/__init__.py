"""TFRecord framing: frames, their checksums, chunks of them, and reading on past damage."""
