/* For driver.c. A puzzle's file has `dictionary: FILE`, and then the start and the end. */
static void call(Words fields, void *storage) {
  Words dictionary = words_in(fields.at[1]);
  const char **chain = (const char **)zeroed(dictionary.count, sizeof *chain);

  long count = Ladder(fields.at[2], fields.at[3], dictionary.count, (const char **)dictionary.at,
                      chain, storage);

  printf("returned: %ld\nanswer:", count);
  for (long i = 0; i < count && i < dictionary.count; i++)
    printf(" %s", chain[i] ? chain[i] : "NULL");
  puts("");
}
