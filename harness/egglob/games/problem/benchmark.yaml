# The puzzles for `--game PATH`, when no contest is named.
name: generated
rules: {time_limit_s: 10}
puzzles:
  - generate: {count: 20, seed: 1}
