"""The web's process. It takes uploads and answers questions, and never plays or ranks."""
