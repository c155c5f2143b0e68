# What `egglob compare` plays by default. Baselines depend on these puzzles: never change them.
name: Word ladder demo
game: ladder
puzzles:
  - {start: baked, end: water}
  - generate: {count: 28, sizes: [3, 4, 5, 6], seed: 1879}
  - {start: cold, end: warm, dictionary: "builtin:common"}
