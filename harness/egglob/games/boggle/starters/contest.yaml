# Run this with: egglob run contest.yaml
# Paths are relative to this file.
name: My contest
closes: 2027-03-15 17:00+01:00    # the next run after this plays the final

dictionary: builtin:english       # or builtin:common, or a word list of your own

rules:                            # but for the time limit, these are the defaults
  ms_per_point: 20                # a point is lost for every 20 ms in a call
  time_limit_s: 10                # for each call; a failure costs what this much time would
  load_limit_s: 60                # for compiling, and again for loading
  memory_mb: 2048
  time_rounding: exact            # or floor, to deduct whole points only
  clock: measured                 # or counted, for the same scores on every machine

entries:
  - submissions/*                 # each file or folder is an entry, named after it
  - builtin:reference             # the one to beat
  # - {name: hot, path: mine.c, params: {heat: 2}}

# roster: class.csv               # from Canvas, Moodle, Gradescope or GitHub Classroom; or `id,name`
# rulings:                        # or `disqualify: NAME`, or `adjust: NAME` with `points` or `percent`
#   - {void: 3, reason: The grid was mistyped}

sequences:                        # keep this file to yourself, since seeds give the puzzles
  - name: practice
    secret: false                 # the report and the feedback show all of these
    puzzles:
      - grid: PERS LATG SINE TERS
      - generate: {count: 2, sizes: [4, 5], seed: 1}
      # - file: practice.txt      # see `egglob puzzles`
  - name: daily                   # others see only totals and counts of failures
    puzzles:
      - generate: {count: 4, sizes: [4, 5], seed: 1}
  - name: final
    final: true                   # it alone decides the ranks
    puzzles:
      - generate: {count: 20, sizes: [4, 5], seed: 1}
