/* Uses two models through their headers. `net` is x * calls, with n from 1 to 4; `other` has a different state. */
#include <assert.h>
#include <string.h>

#include "net.h"
#include "other.h"

static unsigned char first[NET_MEMORY_BYTES + 1], second[NET_MEMORY_BYTES], third[OTHER_MEMORY_BYTES];
static const float x[NET_INPUT0_ELEMENTS] = {1, 2, 3, 4};

static float calls(net_model *model) {
  float y[NET_OUTPUT0_ELEMENTS];
  assert(net_run(model, 2, x, y) == NET_STATUS_OK && y[1] == 2 * y[0]);
  return y[0];
}

static void check_refusals(net_model *model) {
  float y[NET_OUTPUT0_ELEMENTS] = {0};
  assert(net_run(NULL, 1, x, y) == NET_STATUS_NULL);
  assert(net_run(model, 1, NULL, y) == NET_STATUS_NULL);
  assert(net_run(model, 1, x, NULL) == NET_STATUS_NULL);
  assert(net_run(model, NET_DIM_N_MIN - 1, x, y) == NET_STATUS_BAD_SIZE);
  assert(net_run(model, NET_DIM_N_MAX + 1, x, y) == NET_STATUS_BAD_SIZE);
  assert(net_run(model, INT64_MIN, x, y) == NET_STATUS_BAD_SIZE && y[0] == 0);
  assert(strstr(net_strerror(NET_STATUS_BAD_SIZE), "range") && *net_strerror(-1));
}

static void check_state(net_model *a, net_model *b) {
  unsigned char state[NET_STATE_BYTES];
  assert(calls(a) == 1 && calls(a) == 2 && calls(b) == 1);
  assert(net_save_state(a, state, sizeof state - 1) == NET_STATUS_BAD_STATE);
  assert(net_save_state(a, NULL, sizeof state) == NET_STATUS_NULL);
  assert(!net_save_state(a, state, sizeof state) && !net_load_state(b, state, sizeof state) && calls(b) == 3);
  assert(!net_reset(a) && calls(a) == 1);

  assert(net_load_state(a, state, sizeof state - 1) == NET_STATUS_BAD_STATE);
  for (int i = 0; i < NET_STATE_BYTES; i++) {
    state[i] ^= 1;
    assert(net_load_state(a, state, sizeof state) == NET_STATUS_BAD_STATE);
    state[i] ^= 1;
  }
  assert(net_load_state(a, state, sizeof state - 32) == NET_STATUS_BAD_STATE);
  assert(calls(a) == 2);

  state[12] = 1; /* as the first version had it, without a checksum */
  assert(net_load_state(a, state, sizeof state) == NET_STATUS_BAD_STATE);
  assert(!net_load_state(a, state, sizeof state - 32) && calls(a) == 3);
  assert(!net_save_state(a, state, sizeof state));

  other_model *other = other_open(third, sizeof third, 1);
  static_assert(OTHER_STATE_BYTES == NET_STATE_BYTES, "only the layout tells them apart");
  assert(other_load_state(other, state, sizeof state) == OTHER_STATUS_BAD_STATE);
  other_close(other);
}

static int status_of_open(void *memory, size_t bytes, int threads) {
  net_model *model = (net_model *)second;
  net_options options;
  memset(&options, 0, sizeof options);
  options.threads = threads;
  const int status = net_open_with(&model, memory, bytes, &options);
  assert(!model == (status != NET_STATUS_OK) && strcmp(net_strerror(status), net_strerror(-1)));
  net_close(model);
  assert(net_open_with(NULL, memory, bytes, &options) == NET_STATUS_NULL);
  assert(net_open_with(&model, memory, bytes, NULL) == NET_STATUS_NULL);
  return status;
}

int main(void) {
  static_assert(NET_MAX_THREADS == 3 && OTHER_MAX_THREADS == 16, "from --threads, and the default");
  assert(!net_open(NULL, NET_MEMORY_BYTES, 1) && !net_open(first, NET_MEMORY_BYTES - 1, 1));
  assert(!net_open(first, NET_MEMORY_BYTES, -1));
  assert(status_of_open(NULL, NET_MEMORY_BYTES, 1) == NET_STATUS_NULL);
  assert(status_of_open(first, NET_MEMORY_BYTES - 1, 1) == NET_STATUS_SMALL_MEMORY);
  assert(status_of_open(first, NET_MEMORY_BYTES, -1) == NET_STATUS_BAD_OPTION);
  assert(status_of_open(first, NET_MEMORY_BYTES, 2) == NET_STATUS_OK);

  memset(first, 0xff, sizeof first);
  net_model *a = net_open(first + 1, NET_MEMORY_BYTES, 100), *b = net_open(second, sizeof second, 0);
  check_refusals(a);
  check_state(a, b);

  net_close(a);
  net_close(a);
  net_close(b);
  net_close(NULL);
  float y[1];
  assert(net_run(a, 1, x, y) == NET_STATUS_CLOSED && net_reset(a) == NET_STATUS_CLOSED);
  return 0;
}
