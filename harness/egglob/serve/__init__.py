"""A live contest: the server that takes uploads, plays them and shows the standings."""
