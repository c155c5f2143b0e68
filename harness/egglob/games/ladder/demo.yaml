# With these seeds, no puzzle and no answer of these entries has a word of offensive.txt.
name: Word ladder demo
game: ladder
entries:
  - builtin:reference
  - builtin:greedy
  - {name: plain-search, path: starters/starter.c}
puzzles:
  - {start: baked, end: water}
  - generate: {count: 7, sizes: [3], seed: 1889}
  - generate: {count: 7, sizes: [4], seed: 1899}
  - generate: {count: 7, sizes: [5], seed: 1957}
  - generate: {count: 7, sizes: [6], seed: 1880}
  - {start: head, end: tail, dictionary: "builtin:common"}
