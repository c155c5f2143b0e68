/* Find libc's own functions, and keep entries from finding them. */
#include "preload.h"

#include <string.h>

void *libc_function(const char *name) {
  /* Before glibc 2.36, dlsym() gives an obsolete version of this one. */
  bool has_two = !strcmp(name, "pthread_cond_timedwait");
  void *newer = has_two ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : NULL;
  return newer ? newer : dlsym(RTLD_NEXT, name);
}

/* ctypes and Free Pascal open libc by name. The whole program has its functions, ours first. */
void *dlopen(const char *path, int flags) {
  const char *slash = path ? strrchr(path, '/') : NULL, *file = slash ? slash + 1 : path;
  if (file && (!strcmp(file, "libc.so.6") || !strcmp(file, "libpthread.so.0") ||
               !strcmp(file, "librt.so.1")))
    path = NULL;
  return LIBC(dlopen)(path, flags); /* a tail call, since dlopen() searches its caller's rpath */
}
