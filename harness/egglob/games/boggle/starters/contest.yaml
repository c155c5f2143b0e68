# Run this with: egglob run contest.yaml
# Paths are relative to this file. Only `entries` and `puzzles` are required.
name: My contest

dictionary: builtin:english       # or builtin:common, or a word list of your own

rules:                            # these are the defaults
  ms_per_point: 20                # a point is lost for every 20 ms in a call
  time_limit_s: 300               # for each call; a failure costs what this much time would
  load_limit_s: 60                # for compiling, and again for loading
  memory_mb: 2048
  time_rounding: exact            # or floor, to deduct whole points only

entries:
  - submissions/*                 # each file or folder is an entry, named after it
  - builtin:reference             # the one to beat
  # - {name: hot, path: mine.c, params: {heat: 2}}

# roster: class.csv               # columns id and name; a file is whose id is in its name
# rulings:                        # or `disqualify: NAME`, or `adjust: NAME` with `points`
#   - {void: 3, reason: The grid was mistyped}

puzzles:
  - grid: PERS LATG SINE TERS
  - generate: {count: 4, sizes: [4, 5], seed: 1}   # keep the seed secret
  # - file: more-grids.txt        # see `egglob puzzles`
  # - grid: QITE XXXX XXXX XXXX
  #   dictionary: small.txt       # for this puzzle alone
