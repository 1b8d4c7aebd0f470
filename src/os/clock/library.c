/*
 * Retake's clock for Linux, which every dynamically linked program of a run loads before libc. library.ts compiles
 * it on the user's machine, and setting.ts describes RETAKE_CLOCK.
 *
 * The program reads the wall clock and the times of new files as the fixture says. A deadline that it takes from that
 * clock is turned back into a real one, so the wait is as long as the program meant. Monotonic time is not touched.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#if !defined(__LP64__) || !(defined(__x86_64__) || defined(__aarch64__))
#error "only x86-64 and arm64 are supported"
#endif

#define SECOND 1000000000L

/* Defines libc's function `name` under another name in C, since headers disagree about the types. */
#define REPLACE(type, name, ...)               \
  type own_##name(__VA_ARGS__) __asm__(#name); \
  type own_##name(__VA_ARGS__)

/* Calls libc's own `name`, in the VERSION that is defined at that point. An old libc may lack it. */
#define NEXT(name, ...)                                                    \
  ({                                                                       \
    static __typeof__(own_##name) *next;                                   \
    if (!next) next = (__typeof__(own_##name) *)find_next(#name, VERSION); \
    next ? next(__VA_ARGS__) : (errno = ENOSYS, -1);                       \
  })
#define VERSION NULL

static void *find_next(const char *name, const char *version) {
#ifdef __GLIBC__
  void *found = version ? dlvsym(RTLD_NEXT, name, version) : NULL;
  if (found) return found;
#endif
  return dlsym(RTLD_NEXT, name);
}

/* The setting. Times are in nanoseconds since 1970. */

static enum mode { UNREAD, REAL, FROZEN, RUNNING } mode;
static int64_t start, real_start;

static int64_t read_number(const char **text) {
  int64_t number = 0;
  while (**text && (**text < '0' || **text > '9')) ++*text;
  while (**text >= '0' && **text <= '9') number = number * 10 + *(*text)++ - '0';
  return number;
}

/* An allocator may ask for the time before any constructor has run, so this calls nothing that allocates. */
static int is_set(void) {
  enum mode known = __atomic_load_n(&mode, __ATOMIC_ACQUIRE);
  if (known != UNREAD) return known != REAL;
  const char *text = getenv("RETAKE_CLOCK");
  if (!text) return 0;
  known = *text == 'f' ? FROZEN : *text == 'r' ? RUNNING : REAL;
  start = read_number(&text) * 1000000;
  real_start = read_number(&text) * 1000000;
  __atomic_store_n(&mode, known, __ATOMIC_RELEASE);
  return known != REAL;
}

static int (*libc_clock_gettime)(clockid_t, struct timespec *);

/* The program may clear its environment before it first asks for the time. */
__attribute__((constructor)) static void load(void) {
  if (!is_set()) mode = REAL;
  libc_clock_gettime = (int (*)(clockid_t, struct timespec *))find_next("clock_gettime", NULL);
}

static int64_t nanoseconds(struct timespec time) {
  int64_t most = INT64_MAX / SECOND - 1;
  return (time.tv_sec < 0 ? 0 : time.tv_sec > most ? most : time.tv_sec) * SECOND + time.tv_nsec;
}

static struct timespec timespec_of(int64_t time) {
  return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}

/* From the kernel, since another preloaded library may have changed libc's answer. */
static int64_t real_now(clockid_t clock) {
  struct timespec now = {0};
  syscall(SYS_clock_gettime, clock, &now);
  return nanoseconds(now);
}

/* What the program's clock shows at a real time during the run. */
static int64_t shown_at(int64_t real) { return mode == FROZEN ? start : start + (real - real_start); }

static struct timespec wall_now(void) {
  if (!is_set()) return timespec_of(real_now(CLOCK_REALTIME));
  return timespec_of(mode == FROZEN ? start : shown_at(real_now(CLOCK_REALTIME)));
}

static int is_wall(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM;
}

/* Reading the clock. */

REPLACE(int, clock_gettime, clockid_t clock, struct timespec *now) {
  if (!now || !is_wall(clock))
    return libc_clock_gettime ? libc_clock_gettime(clock, now) : syscall(SYS_clock_gettime, clock, now);
  *now = wall_now();
  return 0;
}

REPLACE(int, gettimeofday, struct timeval *now, void *zone) {
  struct timespec time = wall_now();
  if (now) *now = (struct timeval){.tv_sec = time.tv_sec, .tv_usec = time.tv_nsec / 1000};
  return zone ? syscall(SYS_gettimeofday, NULL, zone) : 0;
}

REPLACE(time_t, time, time_t *now) {
  time_t seconds = wall_now().tv_sec;
  if (now) *now = seconds;
  return seconds;
}

REPLACE(int, timespec_get, struct timespec *now, int base) {
  if (base != TIME_UTC) return NEXT(timespec_get, now, base);
  *now = wall_now();
  return base;
}

/* The times of files. */

static void show_time(struct timespec *time) {
  if (nanoseconds(*time) >= real_start) *time = timespec_of(shown_at(nanoseconds(*time)));
}

/* Only the kernel's own stamps from this run change. A file that is dated after its last change was given that date. */
static void show_times(struct timespec *accessed, struct timespec *modified, struct timespec *changed) {
  if (nanoseconds(*modified) <= nanoseconds(*changed)) {
    show_time(accessed);
    show_time(modified);
  }
  show_time(changed);
}

static int shown_status(int failure, struct stat *status) {
  if (!failure && is_set()) show_times(&status->st_atim, &status->st_mtim, &status->st_ctim);
  return failure;
}

/* Straight to the kernel, since each version of glibc has only some of these names. */
static int status_at(int folder, const char *path, struct stat *status, int flags) {
  return shown_status(syscall(SYS_newfstatat, folder, path, status, flags), status);
}

#define STAT(name, ...) \
  REPLACE(int, name, __VA_ARGS__, struct stat *status) { return status_at(AT_FDCWD, path, status, 0); }
#define LSTAT(name, ...)                                           \
  REPLACE(int, name, __VA_ARGS__, struct stat *status) {           \
    return status_at(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW); \
  }
#define FSTAT(name, ...)                                           \
  REPLACE(int, name, __VA_ARGS__, struct stat *status) {           \
    return shown_status(syscall(SYS_fstat, file, status), status); \
  }
#define FSTATAT(name, ...)                                                            \
  REPLACE(int, name, __VA_ARGS__, const char *path, struct stat *status, int flags) { \
    return status_at(folder, path, status, flags);                                    \
  }
#define EACH_NAME(define, name, old_name, first) \
  define(name, first) define(name##64, first)    \
  define(old_name, int version, first) define(old_name##64, int version, first)

#undef stat64
#undef lstat64
#undef fstat64
#undef fstatat64
EACH_NAME(STAT, stat, __xstat, const char *path)
EACH_NAME(LSTAT, lstat, __lxstat, const char *path)
EACH_NAME(FSTAT, fstat, __fxstat, int file)
EACH_NAME(FSTATAT, fstatat, __fxstatat, int folder)

/* The start of the kernel's struct statx, which old headers lack. The padding after each time's nanoseconds is zero. */
struct statx_times {
  char before[64];
  struct timespec accessed, born, changed, modified;
};

REPLACE(int, statx, int folder, const char *path, int flags, unsigned mask, struct statx_times *status) {
  int failure = NEXT(statx, folder, path, flags, mask, status);
  if (!failure && is_set()) {
    show_times(&status->accessed, &status->modified, &status->changed);
    show_time(&status->born);
  }
  return failure;
}

/* Waiting until a time. */

typedef const struct timespec *Deadline;

/* The real time that is as far ahead as `deadline` is on the program's clock. libc refuses an invalid one. */
static Deadline real_deadline(int on_wall, Deadline deadline, struct timespec *real) {
  if (!on_wall || !deadline || deadline->tv_nsec < 0 || deadline->tv_nsec >= SECOND || !is_set())
    return deadline;
  int64_t now = real_now(CLOCK_REALTIME), left = nanoseconds(*deadline) - shown_at(now);
  *real = timespec_of(left < 0 ? now : left > INT64_MAX - now ? INT64_MAX : now + left);
  return real;
}
#define UNTIL(on_wall) real_deadline(on_wall, deadline, &(struct timespec){0})

/* For a timer that does not tell which clock it goes by. */
static int is_nearer_wall(Deadline deadline) {
  int64_t time = nanoseconds(*deadline);
  return labs(time - nanoseconds(wall_now())) < labs(time - real_now(CLOCK_MONOTONIC));
}

#define WAIT(timed, clocked)                                                \
  REPLACE(int, timed, void *object, Deadline deadline) {                    \
    return NEXT(timed, object, UNTIL(1));                                   \
  }                                                                         \
  REPLACE(int, clocked, void *object, clockid_t clock, Deadline deadline) { \
    return NEXT(clocked, object, clock, UNTIL(is_wall(clock)));             \
  }

WAIT(sem_timedwait, sem_clockwait)
WAIT(pthread_mutex_timedlock, pthread_mutex_clocklock)
WAIT(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock)
WAIT(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock)

REPLACE(int, mtx_timedlock, void *mutex, Deadline deadline) { return NEXT(mtx_timedlock, mutex, UNTIL(1)); }

REPLACE(int, cnd_timedwait, void *condition, void *mutex, Deadline deadline) {
  return NEXT(cnd_timedwait, condition, mutex, UNTIL(1));
}

REPLACE(int, pthread_cond_clockwait, void *condition, void *mutex, clockid_t clock, Deadline deadline) {
  return NEXT(pthread_cond_clockwait, condition, mutex, clock, UNTIL(is_wall(clock)));
}

REPLACE(int, pthread_timedjoin_np, pthread_t thread, void **result, Deadline deadline) {
  return NEXT(pthread_timedjoin_np, thread, result, UNTIL(1));
}

REPLACE(int, pthread_clockjoin_np, pthread_t thread, void **result, clockid_t clock, Deadline deadline) {
  return NEXT(pthread_clockjoin_np, thread, result, clock, UNTIL(is_wall(clock)));
}

REPLACE(int, clock_nanosleep, clockid_t clock, int flags, Deadline deadline, struct timespec *left) {
  return NEXT(clock_nanosleep, clock, flags, UNTIL(flags & TIMER_ABSTIME && is_wall(clock)), left);
}

REPLACE(int, mq_timedsend, int queue, const char *message, size_t size, unsigned priority, Deadline deadline) {
  return NEXT(mq_timedsend, queue, message, size, priority, UNTIL(1));
}

REPLACE(ssize_t, mq_timedreceive, int queue, char *message, size_t size, unsigned *priority, Deadline deadline) {
  return NEXT(mq_timedreceive, queue, message, size, priority, UNTIL(1));
}

typedef const struct itimerspec *Timer;

/* A time of zero stops the timer. TFD_TIMER_ABSTIME has the value of TIMER_ABSTIME. */
static Timer real_timer(int flags, Timer timer, struct itimerspec *real) {
  if (!timer || !(flags & TIMER_ABSTIME) || nanoseconds(timer->it_value) == 0) return timer;
  *real = *timer;
  real_deadline(is_nearer_wall(&timer->it_value), &timer->it_value, &real->it_value);
  return real;
}

REPLACE(int, timerfd_settime, int file, int flags, Timer timer, struct itimerspec *old) {
  return NEXT(timerfd_settime, file, flags, real_timer(flags, timer, &(struct itimerspec){0}), old);
}

/* On x86-64, glibc also has an older form of each of the last two, which a search by the name alone may find. */

#undef VERSION
#define VERSION "GLIBC_2.3.3"
REPLACE(int, timer_settime, timer_t id, int flags, Timer timer, struct itimerspec *old) {
  return NEXT(timer_settime, id, flags, real_timer(flags, timer, &(struct itimerspec){0}), old);
}

#undef VERSION
#define VERSION "GLIBC_2.3.2"
REPLACE(int, pthread_cond_timedwait, pthread_cond_t *condition, void *mutex, Deadline deadline) {
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 25
  const unsigned monotonic_bit = 2;
  int on_wall = !(__atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED) & monotonic_bit);
#else
  int on_wall = is_nearer_wall(deadline);
#endif
  return NEXT(pthread_cond_timedwait, condition, mutex, UNTIL(on_wall));
}
