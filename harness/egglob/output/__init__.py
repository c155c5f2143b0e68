"""Text and files for people. Users' text stays text, and their files stay theirs."""
