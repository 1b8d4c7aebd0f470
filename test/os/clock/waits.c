/* Waits in each way until 30 ms from now, and prints the ways that ended too soon. One that never ends times the test out. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/timerfd.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static struct timespec deadline;

static long monotonic_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

#define CHECK(clock, ...)                                                   \
  do {                                                                      \
    long begun = monotonic_ms();                                            \
    clock_gettime(clock, &deadline);                                        \
    deadline.tv_sec += (deadline.tv_nsec += 30000000) / 1000000000;         \
    deadline.tv_nsec %= 1000000000;                                         \
    __VA_ARGS__;                                                            \
    if (monotonic_ms() - begun < 29) puts("too soon: " #clock #__VA_ARGS__); \
  } while (0)

static void *idle(void *unused) {
  for (;;) pause();
}

int main(void) {
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarm, NULL);
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);

  const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC};
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  for (int index = 0; index < 2; index++) {
    clockid_t clock = clocks[index];
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_t condition;
    pthread_cond_init(&condition, &attributes);
    CHECK(clock, pthread_cond_timedwait(&condition, &mutex, &deadline));
    CHECK(clock, pthread_cond_clockwait(&condition, &mutex, clock, &deadline));
    CHECK(clock, sem_clockwait(&semaphore, clock, &deadline));
    CHECK(clock, clock_nanosleep(clock, TIMER_ABSTIME, &deadline, NULL));

    int file = timerfd_create(clock, 0);
    uint64_t count;
    CHECK(clock, timerfd_settime(file, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = deadline}, NULL),
          read(file, &count, sizeof count));
    timer_t timer;
    timer_create(clock, NULL, &timer);
    CHECK(clock, timer_settime(timer, TIMER_ABSTIME, &(struct itimerspec){.it_value = deadline}, NULL),
          sigwaitinfo(&alarm, NULL));
  }

  CHECK(CLOCK_REALTIME, sem_timedwait(&semaphore, &deadline));
  CHECK(CLOCK_REALTIME, pthread_mutex_timedlock(&mutex, &deadline));
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_rdlock(&lock);
  CHECK(CLOCK_REALTIME, pthread_rwlock_timedwrlock(&lock, &deadline));
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  CHECK(CLOCK_REALTIME, pthread_timedjoin_np(thread, NULL, &deadline));
  cnd_t condition;
  mtx_t plain;
  cnd_init(&condition);
  mtx_init(&plain, mtx_timed);
  mtx_lock(&plain);
  CHECK(CLOCK_REALTIME, cnd_timedwait(&condition, &plain, &deadline));
  CHECK(CLOCK_REALTIME, mtx_timedlock(&plain, &deadline));
  puts("waited");
}
