"""``tf1pipe convert``: an importer gives items, which are packed and written."""
