# Run this with: egglob run contest.yaml
# Paths are relative to this file.
name: My Alchemy contest
game: alchemy

entries:
  - submissions/*                 # each file or folder is an entry, named after it
  - builtin:reference

puzzles:
  - {size: 3, pieces: A1 B2 A1 A2 B2 A1 A1 A1 A1 A1}   # a colour and a symbol, or * for a wild piece
  # Keep the seed secret: an entry that knew it could see the pieces to come.
  - generate: {count: 6, sizes: [5, 7], seed: 1}
  # - file: games.txt        # see `egglob puzzles --game alchemy`
