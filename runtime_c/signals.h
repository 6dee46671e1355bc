/* Lets Python run its signal handlers during a long call. That takes its lock, and so happens seldom. */
#ifndef MINDCC_SIGNALS_H
#define MINDCC_SIGNALS_H

#include "system.h"

#include "float_mode.h"
#include "watch.h"

#define MC_SIGNAL_SECONDS 0.1

typedef struct {
  bool (*handle)(void); /* tells whether a handler has raised */
  bool *is_open;        /* of the model, which a handler must leave alone */
  double handled_at;
  mc_float_mode mode; /* Python's own */
} mc_signals;

static inline bool mc_handle_signals(void *context) {
  mc_signals *signals = context;
  if (mc_now() - signals->handled_at < MC_SIGNAL_SECONDS) return false;
  const mc_float_mode found = mc_swap_float_mode(signals->mode);
  *signals->is_open = false;
  const bool has_raised = signals->handle();
  *signals->is_open = true;
  mc_swap_float_mode(found);
  signals->handled_at = mc_now();
  return has_raised;
}

static inline mc_watch mc_watch_signals(mc_signals *signals, bool (*handle)(void), bool *is_open) {
  *signals = (mc_signals){handle, is_open, mc_now(), mc_swap_float_mode(MC_KERNEL_FLOAT_MODE)};
  mc_swap_float_mode(signals->mode);
  return (mc_watch){.is_cancelled = mc_handle_signals, .context = signals};
}

#endif
