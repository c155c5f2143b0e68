/* For driver.c. A puzzle's file has `dictionary: FILE`, and then the rows. */
static void call(Words fields, void *storage) {
  Words dictionary = words_in(fields.at[1]);
  char *puzzle = joined(fields, 2);
  char **found = (char **)zeroed(dictionary.count, sizeof *found);

  long count = Boggle(fields.count - 2, puzzle, dictionary.count, (const char **)dictionary.at,
                      found, storage);

  printf("grid: %s\nreturned: %ld\nanswer:", puzzle, count);
  for (long i = 0; i < count && i < dictionary.count; i++)
    printf(" %s", found[i] ? found[i] : "NULL");
  puts("");
}
