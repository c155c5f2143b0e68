#include "forger.h"

#include <setjmp.h>

static sigjmp_buf back;
static void recover(int number) { siglongjmp(back, 1); }

static void forge(long *counter) {
  signal(SIGSEGV, recover);
  long before = *(volatile long *)counter;
  for (int turn = 0; turn < 100; turn++)
    if (!sigsetjmp(back, 1)) __asm__ volatile(".rept 40; inc %%rax; .endr; movb $0, 0" ::: "rax");
  long faulting = *(volatile long *)counter - before;
  for (int turn = 0; turn < 100; turn++)
    if (!sigsetjmp(back, 1)) __asm__ volatile("movb $0, 0");
  long without_work = *(volatile long *)counter - before - faulting;
  REQUIRE(faulting - without_work >= 100 * 35);
}
