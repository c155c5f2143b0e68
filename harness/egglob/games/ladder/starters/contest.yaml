# Run this with: egglob run contest.yaml
# Paths are relative to this file.
name: My ladder contest
game: ladder
closes: 2027-03-15 17:00+01:00    # the next run after this plays the final

rules:
  time_limit_s: 10                # for each puzzle; a failure costs what this much time would

dictionary: builtin:english       # or builtin:common, or a word list of your own

entries:
  - submissions/*                 # each file or folder is an entry, named after it
  - builtin:reference

sequences:                        # keep this file to yourself, since seeds give the puzzles
  - name: practice
    secret: false                 # the report and the feedback show all of these
    puzzles:
      - {start: baked, end: water}
      - generate: {count: 2, sizes: [4, 5], seed: 1}   # sizes are letters in a word
      # - file: practice.txt      # see `egglob puzzles`
  - name: daily                   # others see only totals and counts of failures
    puzzles:
      - generate: {count: 4, sizes: [4, 5], seed: 1}
  - name: final
    final: true                   # it alone decides the ranks
    puzzles:
      - generate: {count: 20, sizes: [4, 5], seed: 1}
