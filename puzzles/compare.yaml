# What `egglob compare` plays by default. Baselines depend on these puzzles: never change them.
name: Comparison set
puzzles:
  - generate: {count: 48, sizes: [4, 5, 6, 7], seed: 2026}
