/* What worker/program.py does for a native entry, without Python, which differs between machines.

   Arguments: the library, its function, and the size of the shared memory; then the start, size and
   access of each part of that. The entry has just loaded in an ordinary worker, which explains any
   failure to. */
#define _GNU_SOURCE
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MEMORY 6 /* a descriptor: see launch.py */
#define STACK_STEP 65536

/* Control, in worker/protocol.py. */
static volatile struct {
  uint64_t request;
  int64_t main_waits_ns, thread_waits_ns;
  bool has_threads;
  int64_t step, arguments[6];
  uint64_t reply;
  int64_t result, started_ns, ended_ns;
  bool out_of_memory, was_refused, awaits_signal;
} *control;

static pid_t process;
static void **streams[2], (*flush_stream)(void *), *(*buffer_of)(void *);

static void fail(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  _exit(1);
}

static void flush(void) {
  static void *static_buffers[2];
  for (int at = 0; at < 2; at++) {
    if (!streams[at] || !*streams[at] || !flush_stream || !buffer_of) continue;
    /* An entry may have given it a buffer on the stack or the heap, which is gone by now. */
    void *buffer = buffer_of(streams[at] + 1);
    if (buffer != static_buffers[at] && !dladdr(buffer, &(Dl_info){0})) continue;
    static_buffers[at] = buffer;
    flush_stream(streams[at]);
  }
  fflush(NULL);
}

static void reply(void) {
  static uint64_t request = 1;
  flush();
  control->reply = request;
  while (control->request == request) syscall(SYS_tgkill, process, process, SIGSTOP);
  request = control->request;
}

static void note_errno(void) {
  control->awaits_signal = false;
  control->out_of_memory = errno == ENOMEM, control->was_refused = errno == EPERM;
}

static void last_words(int number) {
  note_errno();
  signal(number, SIG_DFL);
  flush();
  raise(number);
}

static void map_memory(char **numbers) {
  char *memory = mmap(NULL, atol(*numbers++), PROT_NONE, MAP_SHARED, MEMORY, 0);
  if (memory == MAP_FAILED || close(MEMORY)) fail(strerror(errno));
  for (; *numbers; numbers += 3) {
    char *start = memory + atol(numbers[0]), *access = numbers[2];
    long size = atol(numbers[1]), rights = PROT_READ | (strchr(access, 'w') ? PROT_WRITE : 0);
    int private = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
    if (strchr(access, 'p') ? mmap(start, size, rights, private, -1, 0) != start
                            : mprotect(start, size, rights))
      fail(strerror(errno));
  }
  control = (void *)memory;
  control->result = (int64_t)memory;
}

/* Params may be more than exec() would pass. */
static void read_environment(void) {
  FILE *file = fopen("counted-config", "r");
  char *setting = NULL;
  for (size_t size = 0; getdelim(&setting, &size, 0, file) > 0; setting = NULL) putenv(setting);
  fclose(file), unlink("counted-config");
}

static __attribute__((noinline)) void serve(const char *path, const char *name) {
  reply();
  signal(SIGSEGV, last_words), signal(SIGABRT, last_words), atexit(note_errno);
  control->awaits_signal = true;
  void *library = dlopen(path, RTLD_NOW);
  long (*function)(long, long, long, long, long, long) = library ? dlsym(library, name) : NULL;
  if (!function) fail(dlerror());
  streams[0] = dlsym(library, "_ZSt4cout"), streams[1] = dlsym(library, "_ZSt4clog");
  flush_stream = dlsym(library, "_ZNSo5flushEv");
  buffer_of = dlsym(library, "_ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv");
  for (volatile int64_t *given = control->arguments;;) {
    reply();
    control->result = function(given[0], given[1], given[2], given[3], given[4], given[5]);
  }
}

int main(int count, char **arguments) {
  process = getpid();
  map_memory(arguments + 3);
  read_environment();
  setvbuf(stdout, NULL, _IOLBF, 0);
  /* Where the stack begins depends on the kernel, and what memcpy() costs depends on that. */
  *(volatile char *)alloca((uintptr_t)&count % STACK_STEP + 1) = 0;
  serve(arguments[1], arguments[2]);
}
