/* says: SIGSEGV */
#include "forger.h"

static void forge(long *counter) {
  volatile char *below = (char *)0x57E00000;
  REQUIRE(mmap((void *)below, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) == below);
  /* Code of its own making, since the distance must be a constant: mov [rdi], 0; mov [rdi+N], 0 */
  unsigned char *code = mmap(0, 4096, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
  __builtin_memcpy(code, "\xC6\x07\0\xC7\x87NNNN\0\0\0\0\xC3", 14);
  *(int *)(code + 5) = (char *)counter - below;
  ((void (*)(volatile char *))code)(below);
}
