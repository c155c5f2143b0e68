/* The one function of a word-ladder entry. In C++, this header also gives it C linkage. */
#ifndef EGGLOB_LADDER_H
#define EGGLOB_LADDER_H

#define EGGLOB_STORAGE_BYTES (20L * 1024 * 1024)

#ifdef __cplusplus
extern "C" {
#endif

/* Put a chain from start to end in `chain`, and return its words, both ends included.
   Return 0 if there is none. Each step changes exactly one letter, and no word comes twice.

   dictionary   dictSize words: A-Z, sorted, unique, read-only, valid during this call only
   chain        dictSize cleared slots, to fill with pointers from dictionary, or start or end
   privStorage  EGGLOB_STORAGE_BYTES, zeroed before the first call and kept between calls */
long Ladder(const char *start, const char *end, long dictSize, const char *dictionary[],
            const char *chain[], void *privStorage);

#ifdef __cplusplus
}
#endif

#endif
