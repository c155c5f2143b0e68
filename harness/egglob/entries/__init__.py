"""What an entry is: finding a submission, and reading its code and settings."""
