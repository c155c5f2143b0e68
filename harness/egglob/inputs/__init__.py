"""Readers of users' files. Each returns clean records, or raises an InputError that says where."""
