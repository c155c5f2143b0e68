# Run this with: egglob run contest.yaml
# Paths are relative to this file.
name: My Bubbles contest
game: bubbles
closes: 2027-03-15 17:00+01:00    # the next run after this plays the final

rules:
  time_limit_s: 10                # for each puzzle; a failure costs what this much time would

entries:
  - submissions/*                 # each file or folder is an entry, named after it
  - builtin:reference

sequences:                        # keep this file to yourself, since seeds give the puzzles
  - name: practice
    secret: false                 # the report and the feedback show all of these
    puzzles:
      - {board: ABB/ABC/ACC, style: samegame}   # the other style, the default, is breaker
      - generate: {count: 2, sizes: [13], seed: 1}   # also takes style and colours
      # - file: practice.txt      # see `egglob puzzles`
  - name: daily                   # others see only totals and counts of failures
    puzzles:
      - generate: {count: 4, sizes: [13], seed: 1}
  - name: final
    final: true                   # it alone decides the ranks
    puzzles:
      - generate: {count: 20, sizes: [13], seed: 1}
