"""Tables, terminal text and files. Users' text is escaped, and their files are never replaced."""
