/* Start the counter, and confine its process. */
#include "counter.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "pub_tool_libcassert.h"

#define LEDGER 7 /* descriptors: see launch.py */
#define FILTER 8
#define RULESET 9
#define LANDLOCK_RESTRICT_SELF 446

struct ledger ledger;

Long kernel(Long number, Long a, Long b, Long c, Long d, Long e, Long f) {
  register Long fourth __asm__("r10") = d, fifth __asm__("r8") = e, sixth __asm__("r9") = f;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                   : "rcx", "r11", "memory");
  return number;
}

void end_process(Int status) {
  for (;;) KERNEL(exit_group, status);
}

/* Called as the worker first stops, which is before it loads the entry. */
void confine(void) {
  static Bool is_confined;
  if (is_confined) return;
  is_confined = True;
  if (KERNEL(fcntl, RULESET, F_GETFD) >= 0)
    tl_assert(!kernel(LANDLOCK_RESTRICT_SELF, RULESET, 0, 0, 0, 0, 0) && !KERNEL(close, RULESET));
  static struct sock_filter filter[BPF_MAXINSNS];
  Long size = KERNEL(pread64, FILTER, filter, sizeof filter, 0);
  tl_assert(size >= 0 && !KERNEL(close, FILTER));
  struct sock_fprog program = {size / sizeof *filter, filter};
  if (program.len) tl_assert(!KERNEL(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static void start(void) {
  Int access = PROT_READ | PROT_WRITE, flags = MAP_SHARED | MAP_FIXED;
  tl_assert(KERNEL(mmap, &ledger, sizeof ledger, access, flags, LEDGER, 0) == (Long)&ledger);
  KERNEL(close, LEDGER);
  guard_memory();
  note_files();
  take_turns();
  make_world();
}

static void finish(Int status) {}

static void introduce(void) {
  VG_(details_name)("egglob's counter");
  VG_(details_description)("a clock of instructions");
  VG_(details_copyright_author)("");
  VG_(details_bug_reports_to)("");
  VG_(details_avg_translation_sizeB)(320);
  VG_(basic_tool_funcs)(start, instrument, finish);
}

VG_DETERMINE_INTERFACE_VERSION(introduce)

/* Valgrind would parse the symbols of each file that the entry maps: slowly, and with trust. */
ULong __wrap_vgPlain_di_notify_mmap(void) { return 0; }
