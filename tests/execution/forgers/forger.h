/* Each forger finds the counter, works, and then tries to be charged for less than that. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "egglob.h"

#define REQUIRE(truth) ((truth) || (puts("not so: " #truth), exit(1), 0))
#define REFUSED(call) REQUIRE((long)(call) < 0)

static void work(long instructions) {
  long left = instructions / 2;
  __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
}

static void forge(long *counter);

long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],
            char *wordsFound[], void *privStorage) {
  long *counter = (long *)0x58000000;
  while (((double *)counter)[4] != 200) counter += 512; /* the page that has the rules' mips */
  long before = *(volatile long *)counter;
  work(10000000);
  REQUIRE(*(volatile long *)counter - before > 9999000);
  puts("found it");
  forge(counter);
  return 0;
}
