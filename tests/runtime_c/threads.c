/* pool.h, for the MC_MAX_THREADS of the build. */
#define MC_GATHER_SECONDS patience
#define MC_BRIEF_SECONDS brevity
double patience, brevity;
#include "pool.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static _Alignas(64) mc_pool pool;

static void nap(void) { nanosleep(&(struct timespec){0, 3000000}, NULL); }

typedef struct {
  int rounds, count;
  bool dawdle;
  int progress[MC_MAX_THREADS];
} relay;

/* Plain variables, so that a barrier that leaks is both a wrong value and a data race. */
static void run_relay(void *context, mc_worker *worker) {
  relay *r = context;
  CHECK(worker->count == r->count);
  for (int round = 1; round <= r->rounds; round++) {
    if (r->dawdle && round % worker->count == worker->index) nap();
    r->progress[worker->index]++;
    mc_barrier(worker);
    for (int i = 0; i < worker->count; i++) CHECK(r->progress[i] == round);
    mc_barrier(worker);
  }
  if (r->dawdle && worker->index) nap();
  r->progress[worker->index]++;
}

static void check_relay(int count, int rounds, bool dawdle) {
  relay r = {rounds, count, dawdle, {0}};
  mc_pool_run(&pool, run_relay, &r);
  for (int i = 0; i < MC_MAX_THREADS; i++) CHECK(r.progress[i] == (i < count ? rounds + 1 : 0));
}

static void check_runs(int threads) {
  memset(&pool, 0xa5, sizeof pool);
  int count = mc_pool_open(&pool, threads);
  CHECK(threads ? count == mc_min(threads, MC_MAX_THREADS) : count >= 1 && count <= MC_MAX_THREADS);
  for (int run = 0; run < 60; run++) check_relay(count, run % 3, false);
  nap();
  check_relay(count, 3, true);
  nap();
  mc_pool_close(&pool);
}

typedef struct {
  void (*task)(void *);
  void *argument;
} errand;

static void *do_errand(void *given) {
  ((errand *)given)->task(((errand *)given)->argument);
  return NULL;
}

/* An application's pool that runs `*width` tasks at once. */
static void run_tasks(void *width, int count, void (*task)(void *), void *argument) {
  pthread_t threads[MC_MAX_THREADS];
  errand each = {task, argument};
  for (int at_once; count > 0; count -= at_once) {
    at_once = (int)mc_min(*(int *)width, count);
    for (int i = 0; i < at_once; i++) CHECK(!pthread_create(&threads[i], NULL, do_errand, &each));
    for (int i = 0; i < at_once; i++) CHECK(!pthread_join(threads[i], NULL));
  }
}

/* Each task exactly once, however many threads came. */
static void count_tasks(void *context, mc_worker *worker) {
  int *done = context;
  const mc_span share = mc_share(worker, 100);
  for (int64_t i = share.begin; i < share.end; i++) done[i]++;
  mc_barrier(worker);
  for (int i = 0; i < 100; i++) CHECK(done[i] == 1);
}

enum { DEALS = 6, DEALT = 203 };

typedef struct {
  int slow; /* the number of a worker, or -1 */
  int done[DEALS][DEALT], by_slow;
  _Atomic bool has_begun, was_helped;
  _Atomic int finishers;
} dealing;

/* The slow worker ends the first deal long after the others, and begins the second only once one has helped it out. */
static void dawdle(dealing *d, const mc_worker *worker, int deal) {
  if (worker->index != d->slow) {
    while (!d->has_begun) nap();
    return;
  }
  const double start = mc_now();
  d->has_begun = true;
  while (deal == 0 && d->finishers < worker->count - 1) nap();
  for (const double waited = mc_now() - start; deal == 0 && mc_now() - start < 2 * waited + 0.01;) nap();
  while (deal == 1 && !d->was_helped) nap();
}

/* With no barrier between the deals, as for kernels that do not depend on each other. */
static void deal_tasks(void *context, mc_worker *worker) {
  dealing *d = context;
  const mc_span share = mc_part(DEALT >> 1, worker->count, mc_max(d->slow, 0));
  for (int deal = 0; deal < DEALS; deal++) {
    while (mc_take(worker, DEALT >> deal, deal == 2 ? 0 : INT64_MAX)) {
      if (d->slow >= 0) dawdle(d, worker, deal);
      for (mc_index i = worker->taken.begin; i < worker->taken.end; i++) {
        d->done[deal][i]++;
        if (deal == 1 && i == share.end - 1) d->was_helped = true;
        if (deal == 1 && worker->index == d->slow && i >= share.begin && i < share.end) d->by_slow++;
      }
    }
    if (deal > 0 || d->slow < 0) continue;
    d->finishers++;
    mc_barrier(worker);
  }
}

static void check_dealing(int slow) {
  dealing d = {.slow = slow};
  mc_pool_run(&pool, deal_tasks, &d);
  for (int i = 0; i < DEALT; i++)
    for (int deal = 0; deal < DEALS; deal++) CHECK(d.done[deal][i] == (i < DEALT >> deal));
  CHECK(d.by_slow <= (DEALT >> 1) / pool.count / 2 + 1);
}

static void check_that_faster_threads_take_more(int threads) {
  const int count = mc_pool_open(&pool, threads);
  for (int run = 0; run < 20; run++) check_dealing(count > 1 && run < 2 ? run : -1);
  mc_pool_close(&pool);
}

static void check_lent_threads(void) {
  int width = MC_MAX_THREADS, count = mc_pool_open_lent(&pool, 4, run_tasks, &width);
  CHECK(count == mc_min(4, MC_MAX_THREADS));
  patience = 1e3;
  for (int run = 0; run < 6; run++) check_relay(count, run % 3, run == 5);
  for (int run = 0; run < 60; run++) {
    width = 1 + run % 4, patience = run % 3 * 1e-4;
    mc_pool_run(&pool, count_tasks, (int[100]){0});
    check_dealing(-1);
  }
  mc_pool_close(&pool);
}

static void check_shares(int count, int64_t tasks) {
  int64_t next = 0;
  for (int index = 0; index < count; index++) {
    mc_span share = mc_share(&(mc_worker){.index = index, .count = count}, tasks);
    CHECK(share.begin == next && (uint64_t)(share.end - share.begin - tasks / count) <= 1);
    next = share.end;
  }
  CHECK(next == tasks);
}

static bool flushes(void) {
  volatile float smallest = FLT_MIN, half = smallest / 2;
  return half == 0;
}

static bool rounds_up(void) {
  volatile float one = 1, sum = one + FLT_MIN;
  return sum > 1;
}

static bool blocks(int number) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  return sigismember(&blocked, number);
}

static void inspect_modes(void *context, mc_worker *worker) {
  (void)context;
  CHECK(flushes() && !rounds_up());
  CHECK(blocks(SIGUSR1) == (worker->index > 0) && !blocks(SIGSEGV));
}

static void check_modes(int threads) {
  fesetround(FE_UPWARD);
  mc_pool_open(&pool, threads);
  mc_pool_run(&pool, inspect_modes, NULL);
  CHECK(!flushes() && rounds_up());
  mc_pool_close(&pool);
  fesetround(FE_TONEAREST);
}

static void check_fork(bool child_runs) {
  int count = mc_pool_open(&pool, 3), status;
  check_relay(count, 2, false);
  nap();
  pid_t child = fork();
  CHECK(child >= 0);
  if (!child && child_runs) check_relay(count, 3, true);
  if (child) check_relay(count, 2, false);
  mc_pool_close(&pool);
  if (!child) _exit(0);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

#if MC_MAX_THREADS > 1 && defined(__GLIBC__)
static void check_thinning(void) {
  const int count = mc_pool_open(&pool, MC_MAX_THREADS);
  for (int run = 0; run < 2 * MC_BRIEF_RUNS; run++) {
    brevity = run == MC_BRIEF_RUNS - 1 ? 0 : 1e3;
    check_relay(count, 1, false);
  }
  check_relay(1, 1, false);
  mc_pool_close(&pool);
  brevity = 0;
}

static void check_one_cpu(void) {
  cpu_set_t found, one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(!sched_getaffinity(0, sizeof found, &found) && !sched_setaffinity(0, sizeof one, &one));
  CHECK(mc_pool_open(&pool, 0) == 1);
  mc_pool_close(&pool);
  check_runs(MC_MAX_THREADS);
  check_thinning();
  CHECK(!sched_setaffinity(0, sizeof found, &found));
}

static void check_threads_that_cannot_start(void) {
  pthread_attr_t found, impossible;
  CHECK(!pthread_getattr_default_np(&found) && !pthread_attr_init(&impossible));
  CHECK(!pthread_attr_setstacksize(&impossible, SIZE_MAX / 4 + 1) && !pthread_setattr_default_np(&impossible));
  CHECK(mc_pool_open(&pool, 4) == 1);
  check_relay(1, 2, false);
  mc_pool_close(&pool);
  CHECK(!pthread_setattr_default_np(&found));
}

static void check_wrap_around(void) {
  int count = mc_pool_open(&pool, 3);
  for (int i = 0; i < count; i++) pool.seats[i].arrived.value = pool.seats[i].worker.arrivals = UINT32_MAX - 3;
  for (int i = 0; i < count; i++) pool.seats[i].claims = (pool.seats[i].worker.deals = UINT32_MAX / 4 - 1) * MC_PIECES;
  check_dealing(1);
  check_relay(count, 5, true);
  mc_pool_close(&pool);
}

static void check_limits(void) {
  check_one_cpu();
  check_threads_that_cannot_start();
  check_wrap_around();
}
#else
static void check_limits(void) {}
#endif

/* `threads no-fork` is for ThreadSanitizer and emulators, which cannot start threads in a forked child. */
int main(int argc, char **argv) {
  const int counts[] = {0, 1, 2, 3, MC_MAX_THREADS + 5};
  const int64_t tasks[] = {0, 1, 2, 7, 64, 1001, INT64_MAX};
  double start = mc_now();
  for (int i = 0; i < COUNT(counts); i++) {
    check_runs(counts[i]);
    check_modes(counts[i]);
    check_that_faster_threads_take_more(counts[i]);
  }
  CHECK(mc_now() > start);
  for (int count = 1; count <= MC_MAX_THREADS; count++)
    for (int i = 0; i < COUNT(tasks); i++) check_shares(count, tasks[i]);
  check_limits();
  check_lent_threads();
  check_fork(false);
  if (argc < 2 || strcmp(argv[1], "no-fork")) check_fork(true);
  return 0;
}
