"""A live contest: take uploads, and hand them on as ordinary entries."""
