/* A thread pool in the caller's memory: one wake-up per run, and barriers within it.

   Define MC_MAX_THREADS, and include this file before any system header. */
#ifndef MINDCC_POOL_H
#define MINDCC_POOL_H

#if !defined(MC_MAX_THREADS) || MC_MAX_THREADS < 1
#error "define MC_MAX_THREADS as 1 or more before including pool.h"
#endif

#include "system.h"

#include "float_mode.h"
#include "watch.h"

/* Threads take C11, and its atomics unless Windows has its own. Otherwise the caller does all the work. */
#if MC_MAX_THREADS > 1 && __STDC_VERSION__ >= 201112L && \
    (defined(MC_WINDOWS) || (defined(MC_POSIX) && !defined(__STDC_NO_ATOMICS__)))
#define MC_THREADED 1
#else
#define MC_THREADED 0
#endif

typedef struct mc_pool mc_pool;

typedef struct {
  int index, count;
  mc_pool *pool;
  uint32_t arrivals, deals;
  uint32_t began;     /* this deal, in microseconds */
  int emptied;        /* shares, in this deal */
  uint8_t own_pieces; /* that it has taken of its share */
  bool is_dealing, is_slow;
  mc_span taken;
  int64_t cycles; /* since it last asked whether the run is cancelled */
} mc_worker;

typedef void mc_job(void *context, mc_worker *worker);

/* How an application lends its threads: it calls `task(argument)` `count` times, and returns when all are done. */
typedef void mc_run_tasks(void *lender, int count, void (*task)(void *argument), void *argument);

/* A schedule calls these hundreds of times. Inlined, they would take a compiler seconds. */
#if MC_THREADED && MC_GNU
#define MC_SCHEDULING static __attribute__((noinline, unused))
#else
#define MC_SCHEDULING MC_INLINE
#endif

/* This worker's contiguous part of `tasks`. The parts differ in length by at most one, and the longer come first. */
MC_SCHEDULING mc_span mc_share(const mc_worker *worker, mc_index tasks) {
  return !MC_THREADED || worker->count == 1 ? (mc_span){0, tasks} : mc_part(tasks, worker->count, worker->index);
}

/* `mc_take`, where each worker just takes its share. */
MC_INLINE bool mc_take_share(mc_worker *worker, mc_index tasks) {
  worker->taken = mc_share(worker, tasks);
  return (worker->is_dealing = !worker->is_dealing);
}

MC_INLINE void mc_work(mc_job *job, void *context, mc_worker worker) {
  mc_float_mode found = mc_swap_float_mode(MC_KERNEL_FLOAT_MODE);
  job(context, &worker);
  mc_swap_float_mode(found);
}

MC_INLINE void mc_run_alone(mc_pool *pool, mc_job *job, void *context) {
  mc_work(job, context, (mc_worker){.count = 1, .pool = pool});
}

#if !MC_THREADED

struct mc_pool {
  int count;
};

static inline int mc_pool_open_lent(mc_pool *pool, int threads, mc_run_tasks *run_tasks, void *lender) {
  (void)threads, (void)run_tasks, (void)lender;
  return pool->count = 1;
}

static inline void mc_pool_run(mc_pool *pool, mc_job *job, void *context) { mc_run_alone(pool, job, context); }
static inline void mc_pool_close(mc_pool *pool) { (void)pool; }
MC_INLINE void mc_barrier(mc_worker *worker) { (void)worker; }

MC_INLINE bool mc_take(mc_worker *worker, mc_index tasks, int64_t cycles) {
  (void)cycles;
  return mc_take_share(worker, tasks);
}

#else

#include "counter.h"

/* How long the first of an application's threads waits for the others. */
#ifndef MC_GATHER_SECONDS
#define MC_GATHER_SECONDS 1e-3
#endif

/* A run is brief if it takes less than this for each thread and barrier. */
#ifndef MC_BRIEF_SECONDS
#define MC_BRIEF_SECONDS 5e-6
#endif
#define MC_BRIEF_RUNS 100

/* Each worker announces its arrivals on a cache line of its own, so that arrivals do not queue for one line. */
typedef struct {
  mc_counter arrived;
  _Alignas(64) mc_worker worker;
  _Alignas(64) mc_shared claims; /* how many pieces of its shares have been taken, in all deals */
  mc_shared finished;            /* when it last found its own share empty */
  mc_thread thread;
} mc_seat;

struct mc_pool {
  mc_counter started;
  mc_job *job; /* NULL tells the threads to end */
  void *context;
  _Alignas(64) int count;
  bool crowded;   /* with more threads than CPUs */
  int brief_runs; /* in a row, while crowded */
  long process;
  mc_run_tasks *run_tasks; /* NULL if the threads are the pool's own */
  void *lender;
  mc_shared volunteers; /* in this run */
  int team;             /* how many of them came in time */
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
MC_SCHEDULING void mc_barrier(mc_worker *worker) {
  if (worker->count == 1) return;
  mc_arrive(worker);
  mc_await_others(worker);
}

enum { MC_PIECES = 4, MC_LEAST_DEALT_CYCLES = 100000 };

/* Where piece number `piece` of a share begins. The pieces are a half, a quarter, and two eighths. */
MC_INLINE mc_index mc_piece(mc_span share, uint32_t piece) {
  return share.end - (piece < MC_PIECES ? (share.end - share.begin) >> piece : 0);
}

static inline uint32_t mc_microseconds(void) { return (uint32_t)(uint64_t)(1e6 * mc_now()); }

/* A worker is slow if others took of its share, or were done with theirs a fifth sooner. */
static inline void mc_judge_pace(mc_worker *worker) {
  mc_seat *const seats = worker->pool->seats;
  const uint32_t now = mc_microseconds(), spent = now - worker->began;
  mc_write(&seats[worker->index].finished, now);
  worker->is_slow = worker->own_pieces < MC_PIECES;
  for (int i = 0; i < worker->count; i++) worker->is_slow |= mc_read(&seats[i].finished) - worker->began < spent - spent / 5;
}

/* Deals out `tasks`, which take about `cycles` in all. Every worker calls this, and does those that it has `taken`,
   until it returns false. Each takes its own share, and then what others have left of theirs. Only one that was slow
   the last time goes piece by piece, since neighbouring tasks have work in common. */
MC_SCHEDULING bool mc_take(mc_worker *worker, mc_index tasks, int64_t cycles) {
  const int count = worker->count;
  if (count == 1 || tasks <= count || cycles < (int64_t)count * MC_LEAST_DEALT_CYCLES) return mc_take_share(worker, tasks);
  if (!worker->is_dealing) worker->is_dealing = true, worker->began = mc_microseconds();
  while (worker->emptied < count) {
    const int owner = (worker->index + worker->emptied) % count;
    const bool is_own = owner == worker->index;
    mc_shared *const claims = &worker->pool->seats[owner].claims;
    const uint32_t seen = mc_read(claims), first = seen - worker->deals * MC_PIECES;
    const uint32_t pieces = is_own && !worker->is_slow ? MC_PIECES - first : 1;
    if (first >= MC_PIECES) {
      if (is_own) mc_judge_pace(worker);
      worker->emptied++;
    } else if (mc_write_if(claims, seen, seen + pieces) == seen) {
      const mc_span share = mc_part(tasks, count, owner);
      worker->own_pieces += is_own ? pieces : 0;
      worker->taken = (mc_span){mc_piece(share, first), mc_piece(share, first + pieces)};
      if (worker->taken.begin < worker->taken.end) return true;
    }
  }
  worker->emptied = worker->own_pieces = 0, worker->deals++;
  return worker->is_dealing = false;
}

static inline MC_THREAD_FUNCTION(mc_serve) {
  mc_worker *worker = argument;
  mc_pool *pool = worker->pool;
  mc_swap_float_mode(MC_KERNEL_FLOAT_MODE);
  for (uint32_t run = 1;; run++) {
    mc_counter_await(&pool->started, run, pool->crowded);
    if (!pool->job) return 0;
    pool->job(pool->context, worker);
    mc_arrive(worker);
  }
}

static inline void mc_start_job(mc_pool *pool, mc_job *job, void *context) {
  /* Even writing the same values would take the line out of the workers' caches. */
  if (pool->job != job) pool->job = job;
  if (pool->context != context) pool->context = context;
  mc_counter_advance(&pool->started, mc_read(&pool->started.value) + 1);
}

/* One task in an application's pool. Nothing says that its tasks run side by side, and a barrier would wait for ever
   for one that is still queued. So the job goes to those that start in time, and the others have nothing to do. */
static inline void mc_volunteer(void *argument) {
  mc_pool *pool = argument;
  const int index = (int)mc_increase(&pool->volunteers, 1);
  if (index >= pool->count) return;
  if (index == 0) {
    const double start = mc_now();
    while ((int)mc_read(&pool->volunteers) < pool->count && mc_now() - start < MC_GATHER_SECONDS) mc_yield();
    pool->team = (int)mc_min(mc_write(&pool->volunteers, (uint32_t)pool->count), pool->count);
    mc_counter_advance(&pool->started, 1);
  }
  mc_counter_await(&pool->started, 1, pool->crowded);
  mc_work(pool->job, pool->context, (mc_worker){.index = index, .count = pool->team, .pool = pool});
}

static inline void mc_run_lent(mc_pool *pool, mc_job *job, void *context) {
  pool->job = job;
  pool->context = context;
  mc_write(&pool->volunteers, 0);
  mc_write(&pool->started.value, 0);
  for (int i = 0; i < pool->count; i++) mc_write(&pool->seats[i].arrived.value, 0), mc_write(&pool->seats[i].claims, 0);
  pool->run_tasks(pool->lender, pool->count, mc_volunteer, pool);
}

/* Returns how many threads will run each job, the caller included: `threads`, or with 0 one per usable CPU, but no
   more than MC_MAX_THREADS or than the system would start. The pool must be 64-byte aligned, and must not move.
   With `run_tasks`, it starts no threads. */
static inline int mc_pool_open_lent(mc_pool *pool, int threads, mc_run_tasks *run_tasks, void *lender) {
  int cpus = threads == 1 ? 1 : mc_usable_cpus();
  int wanted = (int)mc_min(threads > 0 ? threads : cpus, MC_MAX_THREADS);
  pool->crowded = wanted > cpus;
  pool->brief_runs = 0;
  pool->process = mc_process();
  pool->run_tasks = run_tasks;
  pool->lender = lender;
  mc_write(&pool->volunteers, 0);
  pool->job = NULL;
  pool->context = NULL;
  mc_counter_open(&pool->started);
  for (pool->count = 0; pool->count < wanted; pool->count++) {
    mc_seat *seat = &pool->seats[pool->count];
    seat->worker = (mc_worker){.index = pool->count, .pool = pool};
    mc_write(&seat->claims, 0);
    mc_write(&seat->finished, 0);
    if (pool->count > 0 && !run_tasks && !mc_start_thread(&seat->thread, mc_serve, &seat->worker)) break;
    mc_counter_open(&seat->arrived);
  }
  for (int i = 0; i < pool->count; i++) pool->seats[i].worker.count = pool->count;
  return pool->count;
}

static inline void mc_pool_close(mc_pool *pool) {
  /* A forked child that never ran has no threads to end, and its copies of the locks may be held. */
  if (pool->process != mc_process()) return;
  mc_start_job(pool, NULL, NULL);
  for (int i = 1; i < pool->count && !pool->run_tasks; i++) mc_join_thread(pool->seats[i].thread);
  for (int i = 0; i < pool->count; i++) mc_counter_close(&pool->seats[i].arrived);
  mc_counter_close(&pool->started);
}

/* In a crowd, every meeting costs each thread a turn on a CPU. If that is much of each run, the surplus threads end. */
static inline void mc_thin_crowd(mc_pool *pool, double seconds, uint32_t meetings) {
  pool->brief_runs = seconds < MC_BRIEF_SECONDS * pool->count * meetings ? pool->brief_runs + 1 : 0;
  if (pool->brief_runs < MC_BRIEF_RUNS) return;
  mc_pool_close(pool);
  mc_pool_open_lent(pool, (int)mc_min(pool->count, mc_usable_cpus()), NULL, NULL);
}

/* Runs `job` on every worker, and returns when all are done. One run at a time. */
static inline void mc_pool_run(mc_pool *pool, mc_job *job, void *context) {
  /* Threads do not survive a fork, so a child starts its own. */
  if (pool->count > 1 && pool->process != mc_process())
    mc_pool_open_lent(pool, pool->count, pool->run_tasks, pool->lender);
  if (pool->count == 1) {
    mc_run_alone(pool, job, context);
    return;
  }
  if (pool->run_tasks) {
    mc_run_lent(pool, job, context);
    return;
  }
  mc_worker *caller = &pool->seats[0].worker;
  const uint32_t arrivals = caller->arrivals;
  const double start = pool->crowded ? mc_now() : 0;
  mc_start_job(pool, job, context);
  mc_float_mode found = mc_swap_float_mode(MC_KERNEL_FLOAT_MODE);
  job(context, caller);
  caller->arrivals++; /* unannounced, since nobody waits for the caller to finish */
  mc_await_others(caller);
  if (pool->crowded) mc_thin_crowd(pool, mc_now() - start, caller->arrivals - arrivals);
  mc_swap_float_mode(found);
}

#endif

/* A barrier after about `cycles` of work, at which all workers get the same answer. */
MC_INLINE bool mc_is_cancelled(mc_worker *worker, mc_watch *watch, int64_t cycles) {
  bool *const verdict = &watch->verdicts[worker->arrivals % 2];
  if (worker->index == 0 && watch->is_cancelled && (worker->cycles += cycles) >= 1 << 20) {
    worker->cycles = 0;
    if (watch->is_cancelled(watch->context)) *verdict = true;
  }
  mc_barrier(worker);
  return *verdict;
}

static inline int mc_pool_open(mc_pool *pool, int threads) { return mc_pool_open_lent(pool, threads, NULL, NULL); }

#endif
