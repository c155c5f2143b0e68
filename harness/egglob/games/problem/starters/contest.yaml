# Run this with: egglob run contest.yaml
# Paths are relative to this file.
name: My contest
game: ./problem                   # a folder with problem.py, which scores an answer
closes: 2027-03-15 17:00+01:00    # the next run after this plays the final

rules:
  time_limit_s: 2                 # for each puzzle; up to that, time is free

entries:
  - submissions/*                 # each file or folder is a program, named after it

sequences:                        # keep this file to yourself, since seeds give the puzzles
  - name: practice
    secret: false                 # the report and the feedback show all of these
    puzzles:
      - generate: {count: 4, sizes: [50, 200], seed: 1}
      # - files: instances/*.tsp  # each file is one puzzle; `best_known` may go with it
  - name: final
    final: true                   # it alone decides the ranks
    puzzles:
      - generate: {count: 20, sizes: [200, 1000], seed: 1}
