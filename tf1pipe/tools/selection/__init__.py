"""Which records a command works on: by number, by label, or all but some."""
