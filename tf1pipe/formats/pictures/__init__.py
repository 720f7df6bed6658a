"""Pictures: decoding, encoding, resizing, masks and value ranges."""
