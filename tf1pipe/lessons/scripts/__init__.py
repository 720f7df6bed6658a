"""The lessons themselves. These files are read as text and run as programs: importing one would run it."""
