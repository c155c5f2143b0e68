"""Turn stored attempts into scores and standings."""
