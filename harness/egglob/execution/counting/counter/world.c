/* What the entry can learn of its machine, and its sources of chance. All follow from the seed. */
#include "counter.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "pub_tool_libcbase.h"
#include "pub_tool_libcproc.h"

#define FIRST_ID 5000000 /* above any real one */

extern Elf64_auxv_t *VG_(client_auxv);

static ULong draws;
static Long process;

/* SplitMix64. */
static ULong draw(void) {
  ULong bits = (ledger.seed << 40) + ++draws * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

static void fill_with_chance(UChar *bytes, SizeT size) {
  for (SizeT at = 0; at < size; at++) bytes[at] = draw();
}

ULong seeded_rdrand(void) { return 1ULL << 32 | (UInt)draw(); } /* with the flag of success */

Long on_getrandom(const Call *call) {
  if (!is_entrys((void *)call->given[0], call->given[1], PROT_WRITE)) return -EFAULT;
  fill_with_chance((void *)call->given[0], call->given[1]);
  return call->given[1];
}

/* The id of the process, which is its first thread's too, is a common seed. */

Long shown_id(Long real) { return real == process ? FIRST_ID + ledger.seed % FIRST_ID : real; }
Long real_id(Int shown) { return shown == shown_id(process) ? process : shown; }

Long on_getpid(const Call *call) { return shown_id(process); }
Long on_gettid(const Call *call) { return shown_id(KERNEL(gettid, 0)); }

/* It has one core, and is like every other. */

Long on_uname(const Call *call) {
  return GIVE(call->given[0], (struct utsname){"Linux", "egglob", "6.1.0", "#1", "x86_64"});
}

Long on_sysinfo(const Call *call) {
  Long uptime = (start_of(CLOCK_MONOTONIC) + now_ns()) / SECOND;
  struct sysinfo facts = {uptime, .totalram = 16384, .freeram = 16384, .mem_unit = 1 << 20};
  return GIVE(call->given[0], facts);
}

Long on_statfs(const Call *call) {
  struct statfs real, shown = {.f_bsize = PAGE, .f_frsize = PAGE, .f_namelen = 255};
  shown.f_blocks = shown.f_bfree = shown.f_bavail = shown.f_files = shown.f_ffree = 1 << 20;
  Long error = kernel(call->number, call->given[0], (Long)&real, 0, 0, 0, 0);
  return error ?: GIVE(call->given[1], shown);
}

/* The rules set the other limits. These are as high as the judge's account allows. */
Long on_prlimit64(const Call *call) {
  Bool is_plain = call->number == SYS_getrlimit;
  switch ((Int)call->given[!is_plain]) {
  case RLIMIT_NPROC: case RLIMIT_SIGPENDING: case RLIMIT_MEMLOCK: case RLIMIT_MSGQUEUE:
  case RLIMIT_RSS: case RLIMIT_RTTIME: case RLIMIT_LOCKS:
    return GIVE(call->given[is_plain ? 1 : 3], (struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
  default: return PASS_ON;
  }
}

Long on_getcpu(const Call *call) { return GIVE(call->given[0], 0) ?: GIVE(call->given[1], 0); }
Long on_sched_getaffinity(const Call *call) { return GIVE(call->given[2], 1ULL) ?: sizeof(ULong); }

void make_world(void) {
  static UChar first_chance[16];
  process = KERNEL(getpid, 0);
  for (Elf64_auxv_t *fact = VG_(client_auxv); fact->a_type != AT_NULL; fact++)
    if (fact->a_type == AT_RANDOM) fact->a_un.a_val = (Addr)first_chance;
  fill_with_chance(first_chance, sizeof first_chance);
  /* Valgrind has put a library first, which only its other tools need. */
  HChar *preloads = VG_(getenv)("LD_PRELOAD"), *others = VG_(strchr)(preloads, ':');
  VG_(memmove)(preloads, others ?: "", VG_(strlen)(others ?: "") + 1);
}
