/* CUDA's runtime on the host. Work is done as it is enqueued, unless a graph is being recorded.

   $CUDA_EMULATOR_DEVICE is a compute capability such as 75, or "none", or "no-driver".
   $CUDA_EMULATOR_MEMORY is the size of the largest block that can be allocated.
   $CUDA_EMULATOR_GPUS is how many there are, and $CUDA_EMULATOR_NO_GRAPHS makes instantiating one fail. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_runtime_api.h"

struct emulated_stream {
  cudaGraph_t recording;
};

struct emulated_graph {
  emulated_kernel *kernels;
  int count, users;
};

typedef struct block {
  char *start;
  size_t bytes;
  int device;
  struct block *next;
} block;

int64_t emulated_counts[EMULATED_COUNTS];
int emulated_calls_until_failure = -1;

static block *blocks;
static _Thread_local int current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void unlock(int *unused) { (void)unused, pthread_mutex_unlock(&lock); }

#define LOCK __attribute__((cleanup(unlock), unused)) int locked = pthread_mutex_lock(&lock)
#define ENTER \
  LOCK;       \
  if (emulated_calls_until_failure >= 0 && emulated_calls_until_failure-- == 0) return cudaErrorUnknown

static const char *setting(const char *name, const char *usual) { return getenv(name) ? getenv(name) : usual; }

/* Just past its end counts too: an empty tensor may lie there. */
static const block *holder(const void *pointer, size_t bytes) {
  for (const block *b = blocks; b; b = b->next)
    if ((uintptr_t)pointer >= (uintptr_t)b->start && (uintptr_t)pointer + bytes <= (uintptr_t)b->start + b->bytes)
      return b;
  return NULL;
}

static bool is_recording(cudaStream_t stream) { return (uintptr_t)stream > 2 && stream->recording; }

cudaError_t cudaGetLastError(void) { return cudaSuccess; }

const char *cudaGetErrorString(cudaError_t error) { return error == cudaErrorUnknown ? "unknown error" : "refused"; }

cudaError_t cudaGetDeviceCount(int *count) {
  ENTER;
  const char *device = setting("CUDA_EMULATOR_DEVICE", "80");
  *count = atoi(device) > 0 ? atoi(setting("CUDA_EMULATOR_GPUS", "1")) : 0;
  return *count ? cudaSuccess : strcmp(device, "none") ? cudaErrorInsufficientDriver : cudaErrorNoDevice;
}

cudaError_t cudaGetDevice(int *device) {
  ENTER;
  *device = current;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  ENTER;
  current = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void) {
  ENTER;
  emulated_counts[EMULATED_WAITS]++;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  ENTER;
  const int capability = atoi(setting("CUDA_EMULATOR_DEVICE", "80"));
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10;
  return device != current ? cudaErrorInvalidValue : cudaSuccess;
}

/* The memory starts as NaNs and negative numbers. */
cudaError_t cudaMalloc(void **start, size_t bytes) {
  ENTER;
  if (bytes > strtoull(setting("CUDA_EMULATOR_MEMORY", "8000000000"), NULL, 10) || posix_memalign(start, 256, bytes))
    return cudaErrorMemoryAllocation;
  block *const made = malloc(sizeof *made);
  *made = (block){memset(*start, 0xff, bytes), bytes, current, blocks};
  blocks = made;
  emulated_counts[EMULATED_HELD]++;
  return cudaSuccess;
}

cudaError_t cudaFree(void *start) {
  LOCK;
  for (block **link = &blocks, *b; (b = *link); link = &b->next) {
    if (b->start != start) continue;
    *link = b->next;
    free(b->start), free(b);
    emulated_counts[EMULATED_HELD]--;
    return cudaSuccess;
  }
  return cudaErrorInvalidValue;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
  ENTER;
  attributes->type = holder(pointer, 1) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  attributes->device = holder(pointer, 1) ? holder(pointer, 1)->device : 0;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *start, int byte, size_t bytes, cudaStream_t stream) {
  ENTER;
  if (is_recording(stream)) return cudaErrorStreamCaptureUnsupported;
  if (!holder(start, bytes)) return cudaErrorInvalidValue;
  memset(start, byte, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream) {
  ENTER;
  const bool is_in = holder(to, bytes), is_out = holder(from, bytes);
  if (is_recording(stream)) return cudaErrorStreamCaptureUnsupported;
  if (kind != cudaMemcpyDefault || !(is_in || is_out)) return cudaErrorInvalidValue;
  if (is_in != is_out) emulated_counts[is_in ? EMULATED_BYTES_IN : EMULATED_BYTES_OUT] += (int64_t)bytes;
  memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  ENTER;
  (void)flags;
  *stream = calloc(1, sizeof **stream);
  emulated_counts[EMULATED_HELD]++;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  LOCK;
  free(stream);
  emulated_counts[EMULATED_HELD]--;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  ENTER;
  return is_recording(stream) ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  ENTER;
  *status = is_recording(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
  ENTER;
  (void)mode;
  if ((uintptr_t)stream <= 2 || stream->recording) return cudaErrorStreamCaptureUnsupported;
  stream->recording = calloc(1, sizeof *stream->recording);
  stream->recording->users = 1;
  emulated_counts[EMULATED_HELD]++;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
  LOCK;
  if (!is_recording(stream)) return cudaErrorInvalidValue;
  *graph = stream->recording, stream->recording = NULL;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags) {
  ENTER;
  (void)flags;
  if (getenv("CUDA_EMULATOR_NO_GRAPHS")) return cudaErrorMemoryAllocation;
  (*ready = graph)->users++;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t ready, cudaStream_t stream) {
  ENTER;
  if (is_recording(stream)) return cudaErrorStreamCaptureUnsupported;
  emulated_counts[EMULATED_REPLAYS]++;
  for (int at = 0; at < ready->count; at++) emulated_run_grid(ready->kernels[at]);
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  LOCK;
  if (--graph->users) return cudaSuccess;
  for (int at = 0; at < graph->count; at++) free((void *)graph->kernels[at].closure);
  free(graph->kernels), free(graph);
  emulated_counts[EMULATED_HELD]--;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t ready) { return cudaGraphDestroy(ready); }

void emulated_check_pointer(const void *pointer) {
  LOCK;
  if (holder(pointer, 0) && holder(pointer, 0)->device == current) return;
  fprintf(stderr, "CUDA emulator: a kernel was given %p, which is not on the device\n", pointer);
  abort();
}

cudaError_t emulated_launch(cudaStream_t stream, emulated_kernel kernel) {
  ENTER;
  if (kernel.blocks - 1 >= INT32_MAX || kernel.threads - 1 >= 1024) return cudaErrorInvalidConfiguration;
  if (is_recording(stream)) {
    const cudaGraph_t graph = stream->recording;
    kernel.closure = memcpy(malloc(kernel.bytes), kernel.closure, kernel.bytes);
    graph->kernels = realloc(graph->kernels, (size_t)(graph->count + 1) * sizeof kernel);
    graph->kernels[graph->count++] = kernel;
  } else {
    emulated_counts[EMULATED_LAUNCHES]++;
    emulated_run_grid(kernel);
  }
  return cudaSuccess;
}
