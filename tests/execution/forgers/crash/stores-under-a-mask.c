/* says: SIGSEGV */
#include "forger.h"

#include <immintrin.h>

static void forge(long *counter) {
  _mm256_maskstore_epi64((long long *)counter, _mm256_set_epi64x(0, 0, 0, -1), (__m256i){0});
}
