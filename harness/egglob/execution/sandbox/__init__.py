"""What an entry and its compiler may do."""
