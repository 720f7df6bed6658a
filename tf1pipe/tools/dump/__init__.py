"""Records to a folder of pictures, with ``labels.txt`` and ``manifest.jsonl``."""
