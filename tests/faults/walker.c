/* Uses the model of test_runs.py: from 3 it leaves its table, and from 4 it never ends. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "walker.h"

static bool is_out_of_patience(void *patience) { return --*(int *)patience <= 0; }

int main(void) {
  static unsigned char memory[WALKER_MEMORY_BYTES], before[WALKER_STATE_BYTES], after[WALKER_STATE_BYTES];
  for (int threads = 1; threads <= 3; threads++) {
    int patience = 2;
    int64_t calls;
    float visits;
    walker_model *model;
    const walker_options options = {.threads = threads, .is_cancelled = is_out_of_patience, .context = &patience};
    assert(!walker_open_with(&model, memory, sizeof memory, &options));
    assert(!walker_run(model, &(int64_t){2}, &calls, &visits) && !walker_save_state(model, before, sizeof before));

    const int status = walker_run(model, &(int64_t){3}, &calls, &visits);
    assert(status >= WALKER_STATUS_FAULT);
    puts(walker_strerror(status));
    assert(walker_run(model, &(int64_t){4}, &calls, &visits) == WALKER_STATUS_CANCELLED && patience == 0);
    assert(!walker_save_state(model, after, sizeof after) && !memcmp(before, after, sizeof after));

    patience = 2;
    assert(!walker_run(model, &(int64_t){1}, &calls, &visits) && calls == 2 && visits == 3);
    walker_close(model);
  }
  return 0;
}
