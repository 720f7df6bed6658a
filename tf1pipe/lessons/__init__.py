"""Runnable lessons on sessions and queues. Each is a standalone script; the modules here list, export and run them."""
