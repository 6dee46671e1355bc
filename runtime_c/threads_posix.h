/* What pool.h needs of the system, on POSIX. threads_windows.h defines the same names. */
#ifndef MINDCC_THREADS_POSIX_H
#define MINDCC_THREADS_POSIX_H

#include "system.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves `text` empty when the file cannot be read. It avoids stdio's streams, which allocate. */
static inline void mc_read_text(const char *folder, const char *name, char *text, size_t size) {
  char path[512];
  bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
  int file = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
  text[mc_max(length, 0)] = '\0';
  if (file >= 0) close(file);
}

/* The quota of one control group, of either version, rounded up to whole CPUs. */
static inline int64_t mc_group_cpus(const char *folder) {
  char text[64], *period;
  mc_read_text(folder, "cpu.max", text, sizeof text);
  int64_t allowed = strtoll(text, &period, 10), every = strtoll(period, NULL, 10);
  if (!text[0]) {
    mc_read_text(folder, "cpu.cfs_quota_us", text, sizeof text);
    allowed = strtoll(text, NULL, 10);
    mc_read_text(folder, "cpu.cfs_period_us", text, sizeof text);
    every = strtoll(text, NULL, 10);
  }
  return allowed > 0 && every > 0 ? (allowed - 1) / every + 1 : INT_MAX;
}

/* Whether `word` is among words that commas divide. */
static inline bool mc_lists(const char *words, const char *word) {
  for (size_t length; *words; words += length + (words[length] == ','))
    if ((length = strcspn(words, ",")) == strlen(word) && !strncmp(words, word, length)) return true;
  return false;
}

/* The tightest quota on this process's control groups and their ancestors. `process` is its folder under /proc. */
static inline int64_t mc_quota_cpus(const char *process, const char *mount) {
  char lines[2048], folder[448], *rest;
  int64_t cpus = INT_MAX;
  mc_read_text(process, "cgroup", lines, sizeof lines);
  for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) continue;
    *group++ = '\0';
    if (*controllers && !mc_lists(controllers, "cpu")) continue;
    if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group) >= (int)sizeof folder) continue;
    for (char *end = folder + strlen(folder); end && end > folder + strlen(mount); end = strrchr(folder, '/')) {
      *end = '\0';
      cpus = mc_min(cpus, mc_group_cpus(folder));
    }
  }
  return cpus;
}

#ifdef __linux__
static inline int mc_usable_cpus(void) {
  cpu_set_t allowed;
  int64_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&allowed);
  return (int)mc_max(1, mc_min(cpus, mc_quota_cpus("/proc/self", "/sys/fs/cgroup")));
}
#else
static inline int mc_usable_cpus(void) { return (int)mc_max(1, sysconf(_SC_NPROCESSORS_ONLN)); }
#endif

static inline void mc_yield(void) { sched_yield(); }

/* A number that threads share. All see what is done to such numbers in one order. Changes return what they found. */
typedef _Atomic uint32_t mc_shared;

MC_INLINE uint32_t mc_read(mc_shared *x) { return atomic_load(x); }
MC_INLINE uint32_t mc_write(mc_shared *x, uint32_t value) { return atomic_exchange(x, value); }
MC_INLINE uint32_t mc_increase(mc_shared *x, int by) { return atomic_fetch_add(x, (uint32_t)by); }

MC_INLINE uint32_t mc_write_if(mc_shared *x, uint32_t expected, uint32_t value) {
  atomic_compare_exchange_strong(x, &expected, value);
  return expected;
}

#if MC_GNU && defined(__SSE__)
MC_INLINE void mc_pause(void) { __asm__ volatile("pause"); }
#elif MC_GNU && defined(__aarch64__)
MC_INLINE void mc_pause(void) { __asm__ volatile("isb"); }
#else
MC_INLINE void mc_pause(void) {}
#endif

/* A lock, and a place to sleep that gives the lock up meanwhile. */
typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t woken;
} mc_monitor;

static inline void mc_monitor_open(mc_monitor *monitor) {
  pthread_mutex_init(&monitor->lock, NULL);
  pthread_cond_init(&monitor->woken, NULL);
}

static inline void mc_monitor_close(mc_monitor *monitor) {
  pthread_cond_destroy(&monitor->woken);
  pthread_mutex_destroy(&monitor->lock);
}

static inline void mc_lock(mc_monitor *monitor) { pthread_mutex_lock(&monitor->lock); }
static inline void mc_unlock(mc_monitor *monitor) { pthread_mutex_unlock(&monitor->lock); }
static inline void mc_sleep(mc_monitor *monitor) { pthread_cond_wait(&monitor->woken, &monitor->lock); }
static inline void mc_wake_all(mc_monitor *monitor) { pthread_cond_broadcast(&monitor->woken); }

typedef pthread_t mc_thread;

/* The head of a thread's function, which returns 0. */
#define MC_THREAD_FUNCTION(name) void *name(void *argument)

/* Signals are for the application's own threads. Faults stay open, as blocking them would bypass crash handlers. */
static inline bool mc_start_thread(mc_thread *thread, MC_THREAD_FUNCTION(function), void *argument) {
  sigset_t blocked, found;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGILL);
  sigdelset(&blocked, SIGFPE);
  pthread_sigmask(SIG_SETMASK, &blocked, &found);
  bool started = pthread_create(thread, NULL, function, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &found, NULL);
  return started;
}

static inline void mc_join_thread(mc_thread thread) { pthread_join(thread, NULL); }

#endif
