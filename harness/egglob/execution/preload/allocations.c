/* Note when memory is refused. An entry that goes on may play otherwise under another limit. */
#include "preload.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* dlsym() may allocate, so it can't be used to find these. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static void *noted(void *block, bool refused) {
  if (refused && control) control->was_denied_memory = true;
  return block;
}

static void *checked(void *block) { return noted(block, !block && errno == ENOMEM); }

void *malloc(size_t size) { return checked(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return checked(__libc_calloc(count, size)); }
void *realloc(void *old, size_t size) { return checked(__libc_realloc(old, size)); }
void *aligned_alloc(size_t unit, size_t size) { return checked(LIBC(aligned_alloc)(unit, size)); }
void *memalign(size_t unit, size_t size) { return checked(LIBC(memalign)(unit, size)); }
void *valloc(size_t size) { return checked(LIBC(valloc)(size)); }

void *sbrk(intptr_t size) {
  void *block = LIBC(sbrk)(size);
  return noted(block, block == (void *)-1);
}

int posix_memalign(void **block, size_t unit, size_t size) {
  int error = LIBC(posix_memalign)(block, unit, size);
  noted(NULL, error == ENOMEM);
  return error;
}

void *mmap(void *place, size_t size, int access, int flags, int file, off_t offset) {
  void *block = LIBC(mmap)(place, size, access, flags, file, offset);
  return noted(block, block == MAP_FAILED && errno == ENOMEM);
}

__typeof__(mmap64) mmap64 __attribute__((alias("mmap")));
