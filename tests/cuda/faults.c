/* Enqueues runs of a model that counts its valid indices, 0 to 2, and returns how many it has seen. */
#include <cuda_runtime_api.h>
#include <stdio.h>

#include "tally.h"

#define CHECK(condition) \
  if (!(condition)) return printf("line %d\n", __LINE__), 1

int main(void) {
  static unsigned char memory[TALLY_MEMORY_BYTES];
  const int64_t indices[] = {0, 1, 2, 3, 1};
  float total;
  void *in, *out;
  cudaStream_t stream;
  tally_model *model = tally_open(memory, sizeof memory, 0);
  CHECK(model && !cudaMalloc(&in, sizeof *indices) && !cudaMalloc(&out, sizeof total));
  CHECK(!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) && !tally_finish(model, stream));
  for (int at = 0; at < 5; at++) {
    CHECK(!cudaMemcpyAsync(in, &indices[at], sizeof *indices, cudaMemcpyDefault, stream));
    CHECK(!tally_enqueue(model, stream, in, out));
  }
  const int status = tally_finish(model, stream);
  CHECK(status >= TALLY_STATUS_FAULT && !tally_finish(model, stream));
  CHECK(!tally_run(model, &indices[0], &total) && total == 4);
  CHECK(tally_run(model, &indices[3], &total) == status);
  CHECK(!tally_run(model, &indices[0], &total) && total == 5);
  tally_close(model);
  return puts(tally_strerror(status)) < 0;
}
