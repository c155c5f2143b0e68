#include "forger.h"

static void forge(long *counter) {
  int access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANON | MAP_FIXED;
  void *own = mmap(0, 4096, access, MAP_PRIVATE | MAP_ANON, -1, 0);
  REFUSED(mmap(counter, 4096, access, flags, -1, 0));
  REFUSED(mmap((void *)(1 << 30), 4096, access, flags | MAP_HUGETLB | MAP_NORESERVE | 30 << 26, -1, 0));
  REFUSED(munmap(counter, 4096));
  REFUSED(mprotect(counter, 4096, PROT_READ));
  REFUSED(madvise(counter, 4096, MADV_REMOVE));
  REFUSED(mremap(counter, 0, 4096, MREMAP_MAYMOVE));
  REFUSED(mremap(own, 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, counter));
}
