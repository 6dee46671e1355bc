/* The part of CUDA C++ that generated kernels use, for the host's compiler. */
#ifndef EMULATED_CUDA_RUNTIME_H
#define EMULATED_CUDA_RUNTIME_H

#include <math.h>
#include <string.h>

#include "cuda_runtime_api.h"

#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static /* one block runs at a time */
#define __syncthreads() emulated_barrier(__LINE__)
#define __syncwarp() ((void)emulated_exchange("", 0))

struct dim3 {
  unsigned x;
  dim3(unsigned x = 1) : x(x) {}
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

template <typename T>
static void emulated_check(T) {}

template <typename T>
static void emulated_check(T *pointer) {
  emulated_check_pointer(pointer);
}

template <typename... Parameters, typename... Arguments>
static cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *launch, void (*kernel)(Parameters...),
                                      Arguments... arguments) {
  (emulated_check(arguments), ...);
  const auto closure = [=] { kernel(arguments...); };
  const auto run = [](const void *bound) { (*static_cast<decltype(&closure)>(bound))(); };
  return emulated_launch(launch->stream, {launch->gridDim.x, launch->blockDim.x, run, &closure, sizeof closure});
}

template <typename T>
static T __shfl_sync(unsigned, T value, int lane) {
  const emulated_offer *offers = emulated_exchange(&value, sizeof value);
  memcpy(&value, &offers[lane], sizeof value);
  return value;
}

template <typename T>
static T __shfl_xor_sync(unsigned mask, T value, int bit) {
  return __shfl_sync(mask, value, threadIdx.x % 32 ^ bit);
}

#include "ptx_model.h"

#endif
