/* Uses a model that gives x * n in its nth run, in a stream and in a graph of the caller's. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "counter.h"

#define CHECK(condition) \
  if (!(condition)) return printf("line %d\n", __LINE__), 1

int main(void) {
  static unsigned char memory[COUNTER_MEMORY_BYTES], state[COUNTER_STATE_BYTES];
  float x[3] = {1, 2, 3}, y[3];
  void *in, *out;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  CHECK(!counter_open(memory, sizeof memory, 2));
  counter_model *model = counter_open(memory, sizeof memory, 0);
  CHECK(model && !cudaMalloc(&in, sizeof x) && !cudaMalloc(&out, sizeof y));
  CHECK(!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CHECK(!cudaMemcpyAsync(in, x, sizeof x, cudaMemcpyDefault, stream));

  CHECK(counter_enqueue(model, stream, x, out) == COUNTER_STATUS_WRONG_DEVICE);
  CHECK(counter_enqueue(model, stream, in, NULL) == COUNTER_STATUS_NULL);
  for (int run = 1; run <= 3; run++) CHECK(!counter_enqueue(model, stream, in, out));

  CHECK(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(!counter_enqueue(model, stream, in, out));
  CHECK(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiateWithFlags(&ready, graph, 0));
  CHECK(!cudaGraphLaunch(ready, stream) && !cudaGraphLaunch(ready, stream));
  CHECK(!cudaMemcpyAsync(y, out, sizeof y, cudaMemcpyDefault, stream) && !cudaStreamSynchronize(stream));
  CHECK(y[2] == 15);

  CHECK(!counter_save_state(model, state, sizeof state) && !counter_reset(model));
  CHECK(!counter_run(model, in, y) && y[2] == 3);
  CHECK(!counter_load_state(model, state, sizeof state));
  CHECK(!counter_run(model, x, y) && y[2] == 18);
  counter_close(model);
  CHECK(counter_run(model, x, y) == COUNTER_STATUS_CLOSED);
  return puts("done") < 0;
}
