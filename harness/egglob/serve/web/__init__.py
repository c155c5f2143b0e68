"""The web server's process. It takes uploads and answers requests, and never plays or ranks."""
