"""Read word lists as people save them."""
