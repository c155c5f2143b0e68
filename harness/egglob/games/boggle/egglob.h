/* The one function of an EggLob entry. In C++, this header also gives it C linkage. */
#ifndef EGGLOB_H
#define EGGLOB_H

#define EGGLOB_STORAGE_BYTES (20L * 1024 * 1024)

#ifdef __cplusplus
extern "C" {
#endif

/* Rearrange the cubes if you like, list the words on the result, and return how many.

   dimension    4 to 7
   puzzle       A-Z, then a NUL; (row, col) is puzzle[col + dimension * row]. Q spells QU.
   dictionary   dictSize words: A-Z, sorted, unique, read-only, valid during this call only
   wordsFound   dictSize cleared slots, to fill with pointers taken from dictionary
   privStorage  EGGLOB_STORAGE_BYTES, zeroed before the first call and kept between calls */
long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage);

#ifdef __cplusplus
}
#endif

#endif
