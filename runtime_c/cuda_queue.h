/* A CUDA stream that remembers its first failure, after which it does nothing more. It serves both C and CUDA C++. */
#ifndef MINDCC_CUDA_QUEUE_H
#define MINDCC_CUDA_QUEUE_H

#include <cuda_runtime_api.h>

#include "base.h"

/* The statuses of a model's header. Any other error of CUDA's is MC_CUDA plus its code. */
enum { MC_NO_DRIVER = 100, MC_NO_DEVICE, MC_OLD_DEVICE, MC_DEVICE_MEMORY, MC_WRONG_DEVICE, MC_CUDA = 1000 };

typedef struct {
  cudaStream_t stream;
  int status;
} mc_queue;

static inline int mc_status(cudaError_t error) {
  if (error == cudaSuccess) return 0;
  (void)cudaGetLastError(); /* it is reported here, and must not turn up again in the caller's own checks */
  if (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary) return MC_NO_DRIVER;
  if (error == cudaErrorNoDevice) return MC_NO_DEVICE;
  return error == cudaErrorMemoryAllocation ? (int)MC_DEVICE_MEMORY : MC_CUDA + (int)error;
}

/* Returns whether all has gone well so far. */
static inline bool mc_note(mc_queue *queue, cudaError_t error) {
  const int status = mc_status(error);
  if (!queue->status) queue->status = status;
  return !queue->status;
}

#endif
