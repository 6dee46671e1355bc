/* Runs the threads of a grid, one block at a time, on fibres.

   A fibre runs thread after thread until one must wait, so a kernel that never waits switches no stack. Each warp goes
   as far as it can before the next starts, and neighbouring blocks and launches take opposite orders. So a missing
   barrier gives wrong results, and a barrier or a shuffle that some thread never reaches ends the process. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "cuda_runtime_api.h"

enum { MOST_THREADS = 1024, WARP = 32, STACK_BYTES = 256 << 10 };
enum { NEW, READY, AT_BARRIER, AT_EXCHANGE, DONE };

typedef struct fibre {
  void *place[5];
  struct fibre *next_idle;
} fibre;

struct emulated_index threadIdx, blockIdx, gridDim;

static emulated_kernel kernel;
static unsigned order; /* 0, or all ones in a block that runs backward */
static struct {
  int state, line, exchanges;
  fibre *fibre;
} threads[MOST_THREADS];
static emulated_offer offers[2][MOST_THREADS]; /* a lane can be one exchange ahead of the others */
static fibre scheduler, *running, *idle;
static unsigned started; /* threads start in their order */
static bool has_waited;

static void fail(const char *problem) {
  fprintf(stderr, "CUDA emulator: %s, in block %u\n", problem, blockIdx.x);
  abort();
}

static unsigned thread_at(unsigned turn) { return (turn ^ order) & (kernel.threads - 1); }

static __attribute__((noinline, noreturn)) void jump(fibre *to) { __builtin_longjmp(to->place, 1); }

static __attribute__((noinline)) void switch_to(fibre *to) {
  if (__builtin_setjmp(running->place)) return;
  running = to;
  jump(to);
}

static void work(void) {
  for (;;) {
    do {
      const unsigned thread = threadIdx.x = thread_at(started++);
      threads[thread].exchanges = 0;
      kernel.run(kernel.closure);
      threads[thread].state = DONE;
    } while (!has_waited && started < kernel.threads);
    running->next_idle = idle;
    idle = running;
    switch_to(&scheduler);
  }
}

static __attribute__((noinline)) void enter_new_fibre(void) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
  running = calloc(1, sizeof *running);
  if (!context.uc_stack.ss_sp || !running) fail("no memory for a fibre");
  makecontext(&context, work, 0);
  setcontext(&context);
}

static __attribute__((noinline)) void start_next_thread(void) {
  if (idle) {
    fibre *const taken = idle;
    idle = idle->next_idle;
    switch_to(taken);
  } else if (!__builtin_setjmp(scheduler.place)) {
    enter_new_fibre();
  }
}

static void wait_in(int state) {
  threads[threadIdx.x].state = state;
  threads[threadIdx.x].fibre = running;
  has_waited = true;
  switch_to(&scheduler);
}

void emulated_barrier(int line) {
  threads[threadIdx.x].line = line;
  wait_in(AT_BARRIER);
}

const emulated_offer *emulated_exchange(const void *offer, size_t bytes) {
  emulated_offer *const all = offers[threads[threadIdx.x].exchanges++ % 2];
  memcpy(&all[threadIdx.x], offer, bytes);
  wait_in(AT_EXCHANGE);
  return all + threadIdx.x / WARP * WARP;
}

/* Lets some threads go on if they all wait in `state`. */
static bool release(unsigned first_turn, unsigned count, int state) {
  unsigned waiting = 0;
  for (unsigned turn = first_turn; turn < first_turn + count; turn++) waiting += threads[thread_at(turn)].state == state;
  if (waiting && waiting < count) fail("only some threads have reached a barrier or a shuffle");
  for (unsigned turn = first_turn; waiting && turn < first_turn + count; turn++) {
    if (state == AT_BARRIER && threads[turn].line != threads[0].line) fail("threads wait at different barriers");
    threads[thread_at(turn)].state = READY;
  }
  return waiting;
}

static void run_warp(unsigned first_turn) {
  do {
    for (unsigned turn = first_turn; turn < first_turn + WARP; turn++) {
      if (turn == started) {
        start_next_thread();
      } else if (threads[thread_at(turn)].state == READY) {
        threadIdx.x = thread_at(turn);
        switch_to(threads[threadIdx.x].fibre);
      }
    }
  } while (has_waited && release(first_turn, WARP, AT_EXCHANGE));
}

void emulated_run_grid(emulated_kernel launched) {
  static unsigned launches;
  gridDim.x = launched.blocks;
  kernel = launched, running = &scheduler, launches++;
  if (kernel.threads % WARP || kernel.threads & (kernel.threads - 1)) fail("a block is not a power of two of warps");
  for (unsigned block = 0; block < kernel.blocks; block++) {
    blockIdx.x = launches % 2 ? block : kernel.blocks - 1 - block;
    order = (block + launches / 2) % 2 ? ~0u : 0, started = 0, has_waited = false;
    do
      for (unsigned turn = 0; turn < kernel.threads; turn += WARP) run_warp(turn);
    while (has_waited && release(0, kernel.threads, AT_BARRIER));
  }
}
