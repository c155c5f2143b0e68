"""What the commands call. docs/api.md has the part that `import egglob` offers."""
