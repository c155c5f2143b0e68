name: EggLob demo
entries:
  - builtin:reference
  - builtin:hill-climber
  - builtin:shuffler
  - builtin:as-dealt
puzzles:
  - generate: {count: 6, sizes: [4, 5, 6, 7], seed: 1998}
  - grid: QAIC DRNE ETAS NNIL
  - generate: {count: 3, sizes: [4, 5, 6], seed: 5}
    dictionary: builtin:common
