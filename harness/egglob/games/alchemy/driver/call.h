/* For driver.c. A puzzle's file has the size, and then the pieces.
   Each piece goes where the entry says, whether or not it may. */
static void call(Words fields, void *storage) {
  long size = atol(fields.at[0]), cells = size * size;
  unsigned char *board = (unsigned char *)zeroed(cells + 1, 1);
  unsigned char *cleared = (unsigned char *)zeroed(cells + 1, 1);
  long *moves = (long *)zeroed(fields.count, sizeof *moves), count = 0;
  board[cells / 2] = EGGLOB_WILD;

  while (count + 1 < fields.count && memchr(cleared, 0, cells)) {
    const char *name = fields.at[count + 1];
    long piece = *name == '*' ? (long)EGGLOB_WILD : 16 * (name[0] - 'A' + 1) + name[1] - '0';

    long cell = Alchemy(size, board, cleared, piece, fields.count - count - 2, storage);

    moves[count++] = cell;
    if (cell < 0 || cell >= cells) continue;
    board[cell] = (unsigned char)piece;
    long x = cell % size, y = cell / size, in_row = 0, in_column = 0;
    for (long i = 0; i < size; i++)
      in_row += board[i + size * y] != 0, in_column += board[x + size * i] != 0;
    for (long i = 0; i < cells; i++)
      if ((in_row == size && i / size == y) || (in_column == size && i % size == x))
        board[i] = 0, cleared[i] = 1;
  }
  printf("answer:");
  for (long i = 0; i < count; i++) printf(" %ld", moves[i]);
  puts("");
}
