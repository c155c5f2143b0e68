/* Keep the entry from writing to the counter's memory, or having the kernel or Valgrind do so. */
#include "counter.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"

#define STACK_END (HEAP_START - MARGIN)

SysRes VG_(am_mmap_anon_fixed_client)(Addr start, SizeT size, UInt access);

Bool is_guarded(Addr start, SizeT size) {
  if (start >= HEAP_START || size > HEAP_START - start) return True;
  return start < IMAGE_START + IMAGE_SIZE && start + (size ?: 1) > IMAGE_START;
}

Bool is_entrys(const void *start, SizeT size, UInt access) {
  return !is_guarded((Addr)start, size) && VG_(am_is_valid_for_client)((Addr)start, size, access);
}

static void check_write(Addr start, SizeT size, ThreadId thread) {
  if (!size || !is_guarded(start, size)) return;
  ledger.has_trespassed = True;
  end_process(1);
}

static void check_core_write(CorePart part, ThreadId thread, const HChar *why, Addr start,
                             SizeT size) {
  check_write(start, size, thread);
}

static void check_mapping(Addr start, SizeT size, Bool r, Bool w, Bool x, ULong handle) {
  check_write(start, size, 0);
}

static void reserve(Addr start, Addr end) {
  tl_assert(!sr_isError(VG_(am_mmap_anon_fixed_client)(start, end - start, PROT_NONE)));
}

void guard_memory(void) {
  extern char end[]; /* of this program, as the linker gives it */
  reserve(IMAGE_START, LOAD_ADDRESS);
  reserve(((Addr)end + PAGE - 1) & -PAGE, IMAGE_START + IMAGE_SIZE);
  reserve(HEAP_START, HEAP_START + MARGIN);
  VG_(track_pre_mem_write)(check_core_write); /* of each system call that is passed on */
  VG_(track_new_mem_stack_signal)(check_write);
  VG_(track_new_mem_mmap)(check_mapping);
}

/* It returns where the entry's stack is to end, which would otherwise be above Valgrind's heap. */
Addr __real_vgPlain_am_startup(Addr);
Addr __wrap_vgPlain_am_startup(Addr own_stack) {
  __real_vgPlain_am_startup(own_stack);
  /* The kernel shows the real time in pages on one side or the other of the stack that it gave. */
  const NSegment *stack = VG_(am_find_nsegment)(own_stack);
  KERNEL(munmap, 4 * HEAP_START, stack->start - 4 * HEAP_START);
  KERNEL(munmap, stack->end + 1, (1ULL << 47) - PAGE - stack->end - 1);
  return STACK_END - 1;
}

/* Valgrind grows the stack itself, and would go past the limit that the entry has set. */
const NSegment *__real_vgPlain_am_extend_into_adjacent_reservation_client(Addr, SSizeT, Bool *);
const NSegment *__wrap_vgPlain_am_extend_into_adjacent_reservation_client(Addr end, SSizeT growth,
                                                                          Bool *overflows) {
  extern struct rlimit VG_(client_rlimit_stack);
  if (growth >= 0 || STACK_END - (end + growth) <= VG_(client_rlimit_stack).rlim_cur)
    return __real_vgPlain_am_extend_into_adjacent_reservation_client(end, growth, overflows);
  *overflows = True;
  return NULL;
}
