"""Bytes only: paths, compression, frames and checksums, Example, CIFAR and IDX, picture codecs."""
