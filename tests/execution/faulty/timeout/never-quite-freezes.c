/* says: did not finish within */
/* A thread that waits as vfork does can't be stopped, so the freeze is never reported. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "egglob.h"

static char stack[65536] __attribute__((aligned(16)));

static int nap(void *nothing) {
  struct timespec half_a_minute = {30, 0};
  return syscall(SYS_nanosleep, &half_a_minute, nothing);
}

static void *wait_for_a_nap(void *nothing) {
  clone(nap, stack + sizeof stack, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, 0);
  return nothing;
}

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  pthread_t thread;
  pthread_create(&thread, 0, wait_for_a_nap, 0);
  usleep(50000);
  return 0;
}
