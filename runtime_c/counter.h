/* How threads wait for each other. */
#ifndef MINDCC_COUNTER_H
#define MINDCC_COUNTER_H

#include "system.h"

#ifdef MC_WINDOWS
#include "threads_windows.h"
#else
#include "threads_posix.h"
#endif

#include <stdatomic.h>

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
  mc_monitor monitor;
} mc_counter;

static inline void mc_counter_open(mc_counter *counter) {
  atomic_init(&counter->value, 0);
  atomic_init(&counter->sleepers, 0);
  mc_monitor_open(&counter->monitor);
}

static inline void mc_counter_close(mc_counter *counter) { mc_monitor_close(&counter->monitor); }

MC_INLINE bool mc_counter_reached(mc_counter *counter, uint32_t value) {
  return atomic_load(&counter->value) - value <= INT32_MAX;
}

/* Sequential consistency means that either this sees the sleeper, or the sleeper sees the value. */
static inline void mc_counter_advance(mc_counter *counter, uint32_t value) {
  atomic_store(&counter->value, value);
  if (!atomic_load(&counter->sleepers)) return;
  /* Passing through the lock waits out a sleeper that has tested the value but is not yet asleep. */
  mc_lock(&counter->monitor);
  mc_unlock(&counter->monitor);
  mc_wake_all(&counter->monitor);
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
    if (crowded || waited > MC_SPIN_SECONDS) mc_yield();
    if (crowded ? mc_counter_reached(counter, value) : mc_counter_spin(counter, value)) return;
  }
  mc_lock(&counter->monitor);
  atomic_fetch_add(&counter->sleepers, 1);
  while (!mc_counter_reached(counter, value)) mc_sleep(&counter->monitor);
  atomic_fetch_sub(&counter->sleepers, 1);
  mc_unlock(&counter->monitor);
}

#endif
