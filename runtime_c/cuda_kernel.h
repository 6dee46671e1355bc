/* What every CUDA kernel may use: its launch, and teams of threads that combine their values. */
#ifndef MINDCC_CUDA_KERNEL_H
#define MINDCC_CUDA_KERNEL_H

#include <cuda_runtime.h>

#include "cuda_queue.h"
#include "scalar.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#error "These kernels need compute capability 7.5 or later."
#endif

#define MC_DEVICE static __device__ __forceinline__

constexpr int MC_BLOCK = 256, MC_WARP = 32;

template <typename... Parameters, typename... Arguments>
static void mc_launch(mc_queue *queue, int64_t blocks, void (*kernel)(Parameters...), Arguments... arguments) {
  if (queue->status || blocks <= 0) return;
  cudaLaunchConfig_t launch = {};
  launch.gridDim = dim3((unsigned)blocks);
  launch.blockDim = dim3(MC_BLOCK);
  launch.stream = queue->stream;
  mc_note(queue, blocks > INT32_MAX ? cudaErrorInvalidConfiguration : cudaLaunchKernelEx(&launch, kernel, arguments...));
}

/* A kernel whose sizes vary goes round until all its blocks are done, so that a recorded launch serves any sizes. */
static inline int64_t mc_grid_for(int64_t blocks) { return mc_min(mc_max(blocks, 1), 4096); }

template <typename Work>
MC_DEVICE void mc_each_block(int64_t blocks, Work work) {
  UNROLL_BY(1) for (unsigned block = blockIdx.x; block < blocks; block += gridDim.x) {
    if (block != blockIdx.x) __syncthreads();
    work(block);
  }
}

MC_DEVICE int64_t mc_thread(unsigned block) { return (int64_t)block * MC_BLOCK + threadIdx.x; }

/* The MEMBERS threads that share a task: ADJACENT ones, or else those a whole row of tasks apart. */
template <int MEMBERS, bool ADJACENT>
struct mc_team {
  static constexpr int SIZE = MEMBERS, TASKS = MC_BLOCK / SIZE, STRIDE = ADJACENT ? 1 : TASKS;

  MC_DEVICE int member() { return threadIdx.x / STRIDE % SIZE; }

  MC_DEVICE int64_t task(unsigned block) {
    return (int64_t)block * TASKS + (ADJACENT ? threadIdx.x / SIZE : threadIdx.x % TASKS);
  }

  /* Gives each member the whole team's total. Every thread of the block must call it, with or without a task. */
  template <typename T, typename Combine>
  MC_DEVICE T combine(T total, Combine with) {
    UNROLL for (int bit = STRIDE; bit < STRIDE * SIZE && bit < MC_WARP; bit *= 2)
      total = with(total, (T)__shfl_xor_sync(0xffffffffu, +total, bit));
    if constexpr (SIZE > 1 && STRIDE * SIZE > MC_WARP) {
      constexpr int GAP = STRIDE > MC_WARP ? STRIDE : MC_WARP, WARPS = STRIDE * SIZE / GAP;
      __shared__ T totals[MC_BLOCK];
      totals[threadIdx.x] = total;
      __syncthreads();
      const int first = threadIdx.x - threadIdx.x / GAP % WARPS * GAP;
      total = totals[first];
      UNROLL for (int warp = 1; warp < WARPS; warp++) total = with(total, totals[first + warp * GAP]);
      __syncthreads();
    }
    return total;
  }

  MC_DEVICE float sum(float x) {
    return combine(x, [](float a, float b) { return a + b; });
  }

  /* A NaN is lost here. In a softmax, it comes back through the sum. */
  MC_DEVICE float largest(float x) {
    return combine(x, [](float a, float b) { return fmaxf(a, b); });
  }
};

#endif
