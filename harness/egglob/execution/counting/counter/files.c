/* Files: reading and writing that may wait, and what would tell of the real time or place. */
#include "counter.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"

#define DEV_RANDOM 0x108 /* and then /dev/urandom */

/* The entry knows its own folder and its scratch folder by these names: see launch.py. */
static const HChar *const FOLDERS[] = {"/proc/self/fd/3", "/proc/self/fd/4"};
static HChar real_folders[LENGTH(FOLDERS)][PATH_MAX];
static Long really_started_ns;
static struct stat proc;
static struct stat log_pipe; /* which the judge empties, so a write there may wait for real */

void note_files(void) {
  struct timespec now;
  KERNEL(clock_gettime, CLOCK_REALTIME_COARSE, &now);
  really_started_ns = span_ns(&now);
  KERNEL(stat, "/proc", &proc);
  KERNEL(fstat, 2, &log_pipe);
  for (UInt at = 0; at < LENGTH(FOLDERS); at++)
    KERNEL(readlink, FOLDERS[at], real_folders[at], PATH_MAX - 1);
}

/* Reading and writing. */

static Bool writes(const Call *call) {
  return call->number == SYS_write || call->number == SYS_writev;
}

static Long if_ready(const Call *call) {
  struct pollfd wanted = {call->given[0], writes(call) ? POLLOUT : POLLIN};
  return KERNEL(poll, &wanted, 1, 0) ? 0 : -EAGAIN;
}

static Bool may_block(Long file, const struct stat *status) {
  if (S_ISREG(status->st_mode) || S_ISCHR(status->st_mode)) return False;
  return status->st_ino != log_pipe.st_ino && !(KERNEL(fcntl, file, F_GETFL) & O_NONBLOCK);
}

Long on_read(const Call *call) {
  Long file = call->given[0], start = call->given[1], size = call->given[2], error;
  struct stat status;
  if ((error = KERNEL(fstat, file, &status))) return error;
  if (S_ISCHR(status.st_mode) && (status.st_rdev | 1) == (DEV_RANDOM | 1))
    return on_getrandom(&(Call){.given = {start, size}});
  if (may_block(file, &status) && (error = wait_for_file(if_ready, call))) return error;
  if (is_guarded(start, size)) return -EFAULT;
  return kernel(call->number, file, start, size, call->given[3], 0, 0);
}

Long on_write(const Call *call) {
  Long file = call->given[0], start = call->given[1], size = call->given[2], done = 0, result;
  struct stat status;
  if ((result = KERNEL(fstat, file, &status))) return result;
  if (!may_block(file, &status)) return KERNEL(write, file, start, size);
  while (done < size && !(result = wait_for_file(if_ready, call))) {
    if ((result = KERNEL(write, file, start + done, MIN(size - done, PIPE_BUF))) < 0) break;
    done += result;
    wake(FILES, MOST_THREADS);
  }
  return done ?: result;
}

/* Each buffer in turn, since the kernel would read the list only after it was checked. */
Long on_several(const Call *call) {
  Long number = writes(call) ? SYS_write : call->number == SYS_readv ? SYS_read : SYS_pread64;
  Long total = 0;
  for (Int at = 0; at < (Int)call->given[2]; at++) {
    const struct iovec *part = (struct iovec *)call->given[1] + at;
    if (!CAN_READ(part) || at == UIO_MAXIOV) return total ?: -EFAULT;
    if (total && !writes(call) && if_ready(call)) break;
    Long size = part->iov_len, offset = call->given[3] + total;
    Call single = {call->thread, number, {call->given[0], (Long)part->iov_base, size, offset}};
    Long moved = (writes(call) ? on_write : on_read)(&single);
    if (moved < 0) return total ?: moved;
    total += moved;
    if (moved < size) break;
  }
  return total;
}

/* Paths. The folders pass for real ones, so that resolving a path gives the same in every run. */

static Bool is_named(const HChar *path, const HChar *name) {
  SizeT size = VG_(strlen)(name) + 1;
  return is_entrys(path, size, PROT_READ) && !VG_(memcmp)(path, name, size);
}

static Bool is_hidden_link(Long path) {
  const HChar *given = (void *)path;
  if (is_named(given, "/proc/self")) return True;
  return is_named(given, FOLDERS[0]) || is_named(given, FOLDERS[1]);
}

Long on_readlink(const Call *call) {
  return is_hidden_link(call->given[call->number == SYS_readlinkat]) ? -EINVAL : PASS_ON;
}

Long on_getcwd(const Call *call) {
  static HChar real[PATH_MAX], shown[2 * PATH_MAX];
  Long size = KERNEL(getcwd, real, sizeof real);
  if (size < 0) return size;
  VG_(strcpy)(shown, real);
  for (UInt at = 0; at < LENGTH(FOLDERS); at++) {
    SizeT length = VG_(strlen)(real_folders[at]);
    if (!VG_(strncmp)(real, real_folders[at], length) && (!real[length] || real[length] == '/'))
      VG_(sprintf)(shown, "%s%s", FOLDERS[at], real + length);
  }
  if ((size = VG_(strlen)(shown) + 1) > (ULong)call->given[1]) return -ERANGE;
  if (!is_entrys((void *)call->given[0], size, PROT_WRITE)) return -EFAULT;
  VG_(strcpy)((void *)call->given[0], shown);
  return size;
}

/* Status. Python makes a number of each field, at a cost that depends on the number's size. */

static void hide_machine(struct stat *info) {
  struct timespec now = as_time(start_of(CLOCK_REALTIME) + now_ns());
  /* Python and Numba know an old file by when it was written, so that one real time stays.
     Those in /proc only say when the kernel first looked. */
  if (span_ns(&info->st_mtim) >= really_started_ns || info->st_dev == proc.st_dev)
    info->st_mtim = now;
  info->st_atim = info->st_ctim = now;
  if (!S_ISREG(info->st_mode)) info->st_size = 0;
  info->st_nlink = 1; /* that of /proc counts the machine's processes */
  info->st_blksize = 4096;
  info->st_blocks = howmany(info->st_size, 512);
  info->st_dev |= 1UL << 62; /* these two must still tell files apart */
  info->st_ino |= 1UL << 62;
}

static Long give_status(Long folder, Long path, Long address, Int flags) {
  struct stat status;
  if (is_hidden_link(path)) flags &= ~AT_SYMLINK_NOFOLLOW;
  Long error = KERNEL(newfstatat, folder, path, &status, flags);
  if (error) return error;
  hide_machine(&status);
  return GIVE(address, status);
}

Long on_stat(const Call *call) {
  const Long *given = call->given;
  if (call->number == SYS_newfstatat) return give_status(given[0], given[1], given[2], given[3]);
  if (call->number == SYS_fstat) return give_status(given[0], (Long) "", given[1], AT_EMPTY_PATH);
  Int flags = call->number == SYS_lstat ? AT_SYMLINK_NOFOLLOW : 0;
  return give_status(AT_FDCWD, given[0], given[1], flags);
}
