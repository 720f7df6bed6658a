"""``convert --relabel``: the edits in a dump's list, carried back into the records."""
