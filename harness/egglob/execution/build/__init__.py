"""An entry's source, to something that a worker can load."""
