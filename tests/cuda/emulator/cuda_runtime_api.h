/* The part of CUDA's C interface that generated code uses, and the emulator's own entry points. */
#ifndef EMULATED_CUDA_RUNTIME_API_H
#define EMULATED_CUDA_RUNTIME_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define __host__
#define __device__
extern "C" {
#endif

typedef enum {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoDevice = 100,
  cudaErrorStreamCaptureUnsupported = 900,
  cudaErrorUnknown = 999
} cudaError_t;

enum cudaMemcpyKind { cudaMemcpyDefault = 4 };
enum cudaDeviceAttr { cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76 };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice, cudaMemoryTypeManaged };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum { cudaStreamNonBlocking = 1 };

struct cudaPointerAttributes {
  enum cudaMemoryType type;
  int device;
};

typedef struct emulated_stream *cudaStream_t;
typedef struct emulated_graph *cudaGraph_t, *cudaGraphExec_t;

/* Their symbols have other names, since PyTorch may have loaded the real ones for the whole process. */
#define EMULATED(name, ...) cudaError_t name(__VA_ARGS__) __asm__("emulated_" #name)

EMULATED(cudaGetLastError, void);
const char *cudaGetErrorString(cudaError_t error) __asm__("emulated_error_string");
EMULATED(cudaGetDeviceCount, int *count);
EMULATED(cudaGetDevice, int *device);
EMULATED(cudaSetDevice, int device);
EMULATED(cudaDeviceSynchronize, void);
EMULATED(cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device);
EMULATED(cudaMalloc, void **block, size_t bytes);
EMULATED(cudaFree, void *block);
EMULATED(cudaPointerGetAttributes, struct cudaPointerAttributes *attributes, const void *pointer);
EMULATED(cudaMemcpyAsync, void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream);
EMULATED(cudaMemsetAsync, void *start, int byte, size_t bytes, cudaStream_t stream);
EMULATED(cudaStreamCreateWithFlags, cudaStream_t *stream, unsigned flags);
EMULATED(cudaStreamDestroy, cudaStream_t stream);
EMULATED(cudaStreamSynchronize, cudaStream_t stream);
EMULATED(cudaStreamIsCapturing, cudaStream_t stream, enum cudaStreamCaptureStatus *status);
EMULATED(cudaStreamBeginCapture, cudaStream_t stream, enum cudaStreamCaptureMode mode);
EMULATED(cudaStreamEndCapture, cudaStream_t stream, cudaGraph_t *graph);
EMULATED(cudaGraphInstantiateWithFlags, cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags);
EMULATED(cudaGraphLaunch, cudaGraphExec_t ready, cudaStream_t stream);
EMULATED(cudaGraphDestroy, cudaGraph_t graph);
EMULATED(cudaGraphExecDestroy, cudaGraphExec_t ready);

/* A kernel with its arguments, which `closure` holds in a form that can be copied as bytes. */
typedef struct {
  unsigned blocks, threads;
  void (*run)(const void *closure);
  const void *closure;
  size_t bytes;
} emulated_kernel;

/* What tests may ask: how often each of these has happened, and how many things are not yet released. */
enum { EMULATED_LAUNCHES, EMULATED_REPLAYS, EMULATED_BYTES_IN, EMULATED_BYTES_OUT, EMULATED_HELD, EMULATED_WAITS, EMULATED_COUNTS };
extern int64_t emulated_counts[EMULATED_COUNTS];

/* Makes the call of CUDA fail that comes after so many more. Below 0, none does. */
extern int emulated_calls_until_failure;

extern struct emulated_index {
  unsigned x;
} threadIdx, blockIdx, gridDim;

cudaError_t emulated_launch(cudaStream_t stream, emulated_kernel kernel);
void emulated_check_pointer(const void *pointer);
void emulated_run_grid(emulated_kernel kernel);
void emulated_barrier(int line);

/* Each lane of a warp brings up to 32 bytes, and then sees those of all. */
typedef struct {
  uint32_t words[8];
} emulated_offer;
const emulated_offer *emulated_exchange(const void *offer, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
