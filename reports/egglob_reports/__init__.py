"""Tables, charts and the page, made from stored runs. Internal: use `egglob.load()`."""
