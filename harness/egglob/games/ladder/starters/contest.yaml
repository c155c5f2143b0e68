# Run this with: egglob run contest.yaml
# Paths are relative to this file.
name: My ladder contest
game: ladder

dictionary: builtin:english       # or builtin:common, or a word list of your own

entries:
  - submissions/*                 # each file or folder is an entry, named after it
  - builtin:reference

puzzles:
  - {start: baked, end: water}
  - generate: {count: 8, sizes: [4, 5], seed: 1}   # sizes are letters in a word
  # - file: more-ladders.txt      # a start and an end on each line
