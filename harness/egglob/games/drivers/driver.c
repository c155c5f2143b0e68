/* Call an entry on one puzzle, and print its answer. It checks and scores nothing.
   This file is both C and C++. The call itself is in call.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "egglob.h"

typedef struct { char **at; long count; } Words;

void *zeroed(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size);
  if (!memory) perror("calloc"), exit(2);
  return memory;
}

/* Split a file at its spaces and line ends. A null pointer follows the last word. */
Words words_in(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END)) perror(path), exit(2);
  size_t size = (size_t)ftell(file);
  char *text = (char *)zeroed(size + 1, 1);
  rewind(file);
  if (fread(text, 1, size, file) != size) perror(path), exit(2);
  fclose(file);

  Words words = {(char **)zeroed(size / 2 + 2, sizeof(char *)), 0};
  for (char *word = strtok(text, " \t\r\n"); word; word = strtok(NULL, " \t\r\n"))
    words.at[words.count++] = word;
  return words;
}

/* The words from `first` on, as one string. */
char *joined(Words words, long first) {
  size_t length = 0;
  for (long i = first; i < words.count; i++) length += strlen(words.at[i]);
  char *text = (char *)zeroed(length + 1, 1);
  for (long i = first; i < words.count; i++) strcat(text, words.at[i]);
  return text;
}

#include "call.h"

/* Memory lasts until the end, so AddressSanitizer need not list it. */
#ifdef __cplusplus
extern "C"
#endif
const char *__asan_default_options(void) { return "detect_leaks=0"; }

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s PUZZLE\n", argv[0]);
    return 2;
  }
  setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses no output */
  call(words_in(argv[1]), zeroed(20L * 1024 * 1024, 1));
  return 0;
}
