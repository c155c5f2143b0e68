"""Rosters, and whose each file of a course's download is."""
