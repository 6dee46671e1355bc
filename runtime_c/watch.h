/* How a run learns that its caller has lost interest. */
#ifndef MINDCC_WATCH_H
#define MINDCC_WATCH_H

#include "base.h"

typedef struct {
  bool (*is_cancelled)(void *context); /* may be NULL */
  void *context;
  /* Barriers take turns with these, so that none is written while a slow thread has yet to read it. */
  bool verdicts[2];
} mc_watch;

/* Whether the run that has just ended was cancelled. It forgets that. */
static inline bool mc_was_cancelled(mc_watch *watch) {
  if (!watch->verdicts[0] && !watch->verdicts[1]) return false;
  watch->verdicts[0] = watch->verdicts[1] = false;
  return true;
}

#endif
