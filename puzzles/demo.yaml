name: EggLob demo
entries:
  - builtin:reference
  # These two search less than they do by default, to keep the demo short.
  - {path: "builtin:hill-climber", params: {swaps: 8}}
  - {path: "builtin:shuffler", params: {shuffles: 200}}
  - builtin:as-dealt
puzzles:
  - generate: {count: 6, sizes: [4, 5, 6, 7], seed: 1998}
  - grid: QAIC DRNE ETAS NNIL
  - generate: {count: 3, sizes: [4, 5, 6], seed: 5}
    dictionary: builtin:common
