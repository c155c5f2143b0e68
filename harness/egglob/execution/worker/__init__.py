"""The process that holds an entry, and the judge's hold on it."""
