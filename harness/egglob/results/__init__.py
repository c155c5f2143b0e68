"""Stored attempts, to scores and standings."""
