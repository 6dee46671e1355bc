/* A thread pool in the caller's memory: one wake-up per run, and barriers within it.

   Define MC_MAX_THREADS, and include this file before any system header. */
#ifndef MINDCC_POOL_H
#define MINDCC_POOL_H

#if !defined(MC_MAX_THREADS) || MC_MAX_THREADS < 1
#error "define MC_MAX_THREADS as 1 or more before including pool.h"
#endif

#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif

#include <time.h>

#include "base.h"

/* Monotonic seconds; processor time on a system without such a clock. */
#ifdef CLOCK_MONOTONIC
static inline double mc_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#else
static inline double mc_now(void) { return (double)clock() / CLOCKS_PER_SEC; }
#endif

/* Kernels round to nearest, trap nothing and, where the processor can, flush denormals, which are very slow. */
#if defined(__GNUC__) && defined(__SSE__)
typedef uint32_t mc_float_mode;
#define MC_KERNEL_FLOAT_MODE 0x9fc0u

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
  mc_float_mode found;
  __asm__ volatile("stmxcsr %0\n\tldmxcsr %1" : "=m"(found) : "m"(mode) : "memory");
  return found;
}
#elif defined(__GNUC__) && defined(__aarch64__)
typedef uint64_t mc_float_mode;
#define MC_KERNEL_FLOAT_MODE 0x1000000u

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
  mc_float_mode found;
  __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(found) : "r"(mode) : "memory");
  return found;
}
#else
#include <fenv.h>
typedef int mc_float_mode;
#define MC_KERNEL_FLOAT_MODE FE_TONEAREST

MC_INLINE mc_float_mode mc_swap_float_mode(mc_float_mode mode) {
  mc_float_mode found = fegetround();
  fesetround(mode);
  return found;
}
#endif

typedef struct mc_pool mc_pool;

typedef struct {
  int index, count;
  mc_pool *pool;
  uint32_t arrivals;
} mc_worker;

typedef void mc_job(void *context, mc_worker *worker);

/* This worker's contiguous part of `tasks`. The parts differ in length by at most one, and the longer come first. */
MC_INLINE mc_span mc_share(const mc_worker *worker, int64_t tasks) {
  if (MC_MAX_THREADS == 1 || worker->count == 1) return (mc_span){0, tasks};
  int64_t each = tasks / worker->count, spare = tasks % worker->count;
  int64_t begin = each * worker->index + mc_min(worker->index, spare);
  return (mc_span){begin, begin + each + (worker->index < spare)};
}

MC_INLINE void mc_run_alone(mc_pool *pool, mc_job *job, void *context) {
  mc_worker worker = {0, 1, pool, 0};
  mc_float_mode found = mc_swap_float_mode(MC_KERNEL_FLOAT_MODE);
  job(context, &worker);
  mc_swap_float_mode(found);
}

#if MC_MAX_THREADS == 1

struct mc_pool {
  int count;
};

static inline int mc_pool_open(mc_pool *pool, int threads) {
  (void)threads;
  return pool->count = 1;
}

static inline void mc_pool_run(mc_pool *pool, mc_job *job, void *context) { mc_run_alone(pool, job, context); }
static inline void mc_pool_close(mc_pool *pool) { (void)pool; }
MC_INLINE void mc_barrier(mc_worker *worker) { (void)worker; }

#else

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* The tightest quota on this process's control groups and their ancestors. `process` is its folder under /proc. */
static inline int64_t mc_quota_cpus(const char *process, const char *mount) {
  char lines[2048], folder[448], *rest;
  int64_t cpus = INT_MAX;
  mc_read_text(process, "cgroup", lines, sizeof lines);
  for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    char *controllers = strchr(line, ':'), *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) continue;
    *group++ = '\0';
    if (*controllers && strcmp(controllers, "cpu") && !strstr(controllers, "cpu,")) continue;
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

#if defined(__GNUC__) && defined(__SSE__)
MC_INLINE void mc_pause(void) { __asm__ volatile("pause"); }
#elif defined(__GNUC__) && defined(__aarch64__)
MC_INLINE void mc_pause(void) { __asm__ volatile("isb"); }
#else
MC_INLINE void mc_pause(void) {}
#endif

/* A waiter spins, then offers its core to whoever else needs one, then sleeps. */
#define MC_SPIN_SECONDS 10e-6
#define MC_YIELD_SECONDS 500e-6

/* A number that one thread advances and others wait on. It may wrap around. */
typedef struct {
  _Alignas(64) _Atomic uint32_t value;
  atomic_int sleepers;
  pthread_mutex_t lock;
  pthread_cond_t advanced;
} mc_counter;

static inline void mc_counter_open(mc_counter *counter) {
  atomic_init(&counter->value, 0);
  atomic_init(&counter->sleepers, 0);
  pthread_mutex_init(&counter->lock, NULL);
  pthread_cond_init(&counter->advanced, NULL);
}

static inline void mc_counter_close(mc_counter *counter) {
  pthread_cond_destroy(&counter->advanced);
  pthread_mutex_destroy(&counter->lock);
}

MC_INLINE bool mc_counter_reached(mc_counter *counter, uint32_t value) {
  return atomic_load(&counter->value) - value <= INT32_MAX;
}

/* Sequential consistency means that either this sees the sleeper, or the sleeper sees the value. */
static inline void mc_counter_advance(mc_counter *counter, uint32_t value) {
  atomic_store(&counter->value, value);
  if (!atomic_load(&counter->sleepers)) return;
  /* Passing through the lock waits out a sleeper that has tested the value but is not yet asleep. */
  pthread_mutex_lock(&counter->lock);
  pthread_mutex_unlock(&counter->lock);
  pthread_cond_broadcast(&counter->advanced);
}

static inline bool mc_counter_spin(mc_counter *counter, uint32_t value) {
  for (int i = 0; i < 64; i++, mc_pause())
    if (mc_counter_reached(counter, value)) return true;
  return false;
}

/* With more threads than CPUs (`crowded`), spinning would only keep the awaited thread from running. */
static inline void mc_counter_await(mc_counter *counter, uint32_t value, bool crowded) {
  if (crowded ? mc_counter_reached(counter, value) : mc_counter_spin(counter, value)) return;
  for (double start = mc_now(), waited = 0; waited < MC_YIELD_SECONDS; waited = mc_now() - start) {
    if (crowded || waited > MC_SPIN_SECONDS) sched_yield();
    if (crowded ? mc_counter_reached(counter, value) : mc_counter_spin(counter, value)) return;
  }
  pthread_mutex_lock(&counter->lock);
  atomic_fetch_add(&counter->sleepers, 1);
  while (!mc_counter_reached(counter, value)) pthread_cond_wait(&counter->advanced, &counter->lock);
  atomic_fetch_sub(&counter->sleepers, 1);
  pthread_mutex_unlock(&counter->lock);
}

/* Each worker announces its arrivals on a cache line of its own, so that arrivals do not queue for one line. */
typedef struct {
  mc_counter arrived;
  _Alignas(64) mc_worker worker;
  pthread_t thread;
} mc_seat;

struct mc_pool {
  mc_counter started;
  mc_job *job; /* NULL tells the threads to end */
  void *context;
  _Alignas(64) int count;
  bool crowded;
  pid_t process;
  mc_seat seats[MC_MAX_THREADS];
};

_Static_assert(sizeof(mc_pool) <= 256 * (MC_MAX_THREADS + 1), "memory plans reserve this much for the pool");

static inline void mc_arrive(mc_worker *worker) {
  mc_counter_advance(&worker->pool->seats[worker->index].arrived, ++worker->arrivals);
}

static inline void mc_await_others(const mc_worker *worker) {
  mc_pool *pool = worker->pool;
  for (int i = 0; i < worker->count; i++)
    if (i != worker->index) mc_counter_await(&pool->seats[i].arrived, worker->arrivals, pool->crowded);
}

/* Returns once every worker has reached it, with all their writes visible. */
MC_INLINE void mc_barrier(mc_worker *worker) {
  if (worker->count == 1) return;
  mc_arrive(worker);
  mc_await_others(worker);
}

static inline void *mc_serve(void *argument) {
  mc_worker *worker = argument;
  mc_pool *pool = worker->pool;
  mc_swap_float_mode(MC_KERNEL_FLOAT_MODE);
  for (uint32_t run = 1;; run++) {
    mc_counter_await(&pool->started, run, pool->crowded);
    if (!pool->job) return NULL;
    pool->job(pool->context, worker);
    mc_arrive(worker);
  }
}

/* Signals are for the application's own threads. Faults stay open, as blocking them would bypass crash handlers. */
static inline bool mc_start_thread(mc_seat *seat) {
  sigset_t blocked, found;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  sigdelset(&blocked, SIGILL);
  sigdelset(&blocked, SIGFPE);
  pthread_sigmask(SIG_SETMASK, &blocked, &found);
  bool started = pthread_create(&seat->thread, NULL, mc_serve, &seat->worker) == 0;
  pthread_sigmask(SIG_SETMASK, &found, NULL);
  return started;
}

static inline void mc_start_job(mc_pool *pool, mc_job *job, void *context) {
  /* Even writing the same values would take the line out of the workers' caches. */
  if (pool->job != job) pool->job = job;
  if (pool->context != context) pool->context = context;
  mc_counter_advance(&pool->started, atomic_load(&pool->started.value) + 1);
}

/* Returns how many threads will run each job, the caller included: `threads`, or with 0 one per usable CPU, but no
   more than MC_MAX_THREADS or than the system would start. The pool must be 64-byte aligned, and must not move. */
static inline int mc_pool_open(mc_pool *pool, int threads) {
  int cpus = threads == 1 ? 1 : mc_usable_cpus();
  int wanted = (int)mc_min(threads > 0 ? threads : cpus, MC_MAX_THREADS);
  pool->crowded = wanted > cpus;
  pool->process = getpid();
  pool->job = NULL;
  pool->context = NULL;
  mc_counter_open(&pool->started);
  for (pool->count = 0; pool->count < wanted; pool->count++) {
    mc_seat *seat = &pool->seats[pool->count];
    seat->worker = (mc_worker){pool->count, 0, pool, 0};
    if (pool->count > 0 && !mc_start_thread(seat)) break;
    mc_counter_open(&seat->arrived);
  }
  for (int i = 0; i < pool->count; i++) pool->seats[i].worker.count = pool->count;
  return pool->count;
}

/* Runs `job` on every worker, the caller being worker 0, and returns when all are done. One run at a time. */
static inline void mc_pool_run(mc_pool *pool, mc_job *job, void *context) {
  /* Threads do not survive a fork, so a child starts its own. */
  if (pool->count > 1 && pool->process != getpid()) mc_pool_open(pool, pool->count);
  if (pool->count == 1) {
    mc_run_alone(pool, job, context);
    return;
  }
  mc_start_job(pool, job, context);
  mc_float_mode found = mc_swap_float_mode(MC_KERNEL_FLOAT_MODE);
  mc_worker *caller = &pool->seats[0].worker;
  job(context, caller);
  caller->arrivals++; /* unannounced, since nobody waits for the caller to finish */
  mc_await_others(caller);
  mc_swap_float_mode(found);
}

static inline void mc_pool_close(mc_pool *pool) {
  /* A forked child that never ran has no threads to end, and its copies of the locks may be held. */
  if (pool->process != getpid()) return;
  mc_start_job(pool, NULL, NULL);
  for (int i = 1; i < pool->count; i++) pthread_join(pool->seats[i].thread, NULL);
  for (int i = 0; i < pool->count; i++) mc_counter_close(&pool->seats[i].arrived);
  mc_counter_close(&pool->started);
}

#endif
#endif
