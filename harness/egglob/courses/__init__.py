"""Read rosters, and find the owner of each file that is downloaded from a course's system."""
