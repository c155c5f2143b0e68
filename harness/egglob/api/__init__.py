"""What the commands call. docs/python.md has the part that `import egglob` offers."""
