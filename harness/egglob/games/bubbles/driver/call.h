/* For driver.c. A puzzle's file has `style: NAME`, and then the rows. */
static void call(Words fields, void *storage) {
  long style = strcmp(fields.at[1], "samegame") ? EGGLOB_BREAKER : EGGLOB_SAMEGAME;
  long rows = fields.count - 2, columns = (long)strlen(fields.at[2]), slots = rows * columns / 2;
  long *moves = (long *)zeroed(slots, sizeof *moves);

  long count = Bubbles(rows, columns, joined(fields, 2), style, moves, storage);

  printf("returned: %ld\nanswer:", count);
  for (long i = 0; i < count && i < slots; i++) printf(" %ld", moves[i]);
  puts("");
}
