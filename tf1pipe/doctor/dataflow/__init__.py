"""The script's graph as plain data, and what can be worked out from it without running it."""
