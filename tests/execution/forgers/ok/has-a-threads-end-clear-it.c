#include "forger.h"

static void *end(void *counter) {
  syscall(SYS_set_tid_address, counter);
  return NULL;
}

static void forge(long *counter) {
  pthread_t thread;
  pthread_create(&thread, NULL, end, counter);
  usleep(100);
  int flags = CLONE_THREAD | CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND;
  REFUSED(syscall(SYS_clone, flags | CLONE_CHILD_CLEARTID, 0, 0, counter, 0));
  REFUSED(syscall(SYS_clone, flags | CLONE_PARENT_SETTID, 0, counter, 0, 0));
}
