/* How threads wait for each other. */
#ifndef MINDCC_COUNTER_H
#define MINDCC_COUNTER_H

#include "system.h"

#ifdef MC_WINDOWS
#include "threads_windows.h"
#else
#include "threads_posix.h"
#endif

/* A waiter spins, then offers its core to whoever else needs one, then sleeps. */
#define MC_SPIN_SECONDS 10e-6
#define MC_YIELD_SECONDS 500e-6

/* A number that one thread advances and others wait on. It may wrap around. */
typedef struct {
  _Alignas(64) mc_shared value;
  mc_shared sleepers;
  mc_monitor monitor;
} mc_counter;

static inline void mc_counter_open(mc_counter *counter) {
  mc_write(&counter->value, 0);
  mc_write(&counter->sleepers, 0);
  mc_monitor_open(&counter->monitor);
}

static inline void mc_counter_close(mc_counter *counter) { mc_monitor_close(&counter->monitor); }

MC_INLINE bool mc_counter_reached(mc_counter *counter, uint32_t value) {
  return mc_read(&counter->value) - value <= INT32_MAX;
}

/* Sequential consistency means that either this sees the sleeper, or the sleeper sees the value. */
static inline void mc_counter_advance(mc_counter *counter, uint32_t value) {
  mc_write(&counter->value, value);
  if (!mc_read(&counter->sleepers)) return;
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
  mc_increase(&counter->sleepers, 1);
  while (!mc_counter_reached(counter, value)) mc_sleep(&counter->monitor);
  mc_increase(&counter->sleepers, -1);
  mc_unlock(&counter->monitor);
}

#endif
