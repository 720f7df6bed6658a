"""What the tests of revive, observe and doctor share: TensorFlow 1 scripts, their data, and ways to run them."""
