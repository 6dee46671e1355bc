/* The host's side of a model on a GPU: its memory, its tensors' way there and back, and its CUDA graphs. */
#ifndef MINDCC_CUDA_MODEL_H
#define MINDCC_CUDA_MODEL_H

#include <string.h>

#include "cuda_queue.h"
#include "watch.h"

enum { MC_OLDEST_CAPABILITY = 75, MC_GRAPHS = 4 };

typedef void mc_schedule(void *frame, mc_queue *queue);

typedef struct {
  unsigned char *block;
  cudaStream_t recorder; /* the default stream cannot be captured, so graphs are recorded in this one */
  cudaGraphExec_t graphs[MC_GRAPHS];
  bool is_known[MC_GRAPHS], cannot_record;
  int device, oldest;
} mc_gpu;

static inline const char *mc_cuda_strerror(int status) {
  return status > MC_CUDA ? cudaGetErrorString((cudaError_t)(status - MC_CUDA)) : "Unknown status.";
}

/* Between any two places. A tensor that is where it belongs stays there. */
static inline void mc_copy(mc_queue *queue, void *to, const void *from, size_t bytes) {
  if (!queue->status && bytes && to != from)
    mc_note(queue, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue->stream));
}

/* Even after a failure: a copy may still be reading the caller's memory. */
static inline void mc_wait(mc_queue *queue) { mc_note(queue, cudaStreamSynchronize(queue->stream)); }

static inline int mc_copy_now(void *to, const void *from, size_t bytes) {
  mc_queue queue = {NULL, 0};
  mc_copy(&queue, to, from, bytes);
  mc_wait(&queue);
  return queue.status;
}

static inline int mc_clear_now(void *start, size_t bytes) {
  mc_queue queue = {NULL, 0};
  mc_note(&queue, cudaMemsetAsync(start, 0, bytes, queue.stream));
  mc_wait(&queue);
  return queue.status;
}

/* Returns the status of a call that has failed. */
#define MC_TRY(call)                   \
  do {                                 \
    const int mc_failure = (call);     \
    if (mc_failure) return mc_failure; \
  } while (0)

/* After a failure these give false and 0, which ends every loop. */
static inline bool mc_read_flag(mc_queue *queue, const bool *source) {
  unsigned char flag = 0;
  mc_copy(queue, &flag, source, sizeof flag);
  mc_wait(queue);
  return flag && !queue->status;
}

static inline int64_t mc_read_size(mc_queue *queue, const int64_t *source) {
  int64_t size = 0;
  mc_copy(queue, &size, source, sizeof size);
  mc_wait(queue);
  return queue->status ? 0 : size;
}

/* The device keeps the number of a fault until the host has taken it. */
static inline int32_t mc_read_fault(mc_queue *queue, const int32_t *source) {
  int32_t fault = 0;
  mc_copy(queue, &fault, source, sizeof fault);
  mc_wait(queue);
  return queue->status ? 0 : fault;
}

static inline int mc_clear_fault(int32_t *place) { return mc_copy_now(place, &(int32_t){0}, sizeof *place); }

static inline int32_t mc_take_fault(mc_queue *queue, int32_t *source) {
  const int32_t fault = mc_read_fault(queue, source);
  return fault && !(queue->status = mc_clear_fault(source)) ? fault : 0;
}

/* Beside a launch, asking costs little. */
static inline bool mc_is_cancelled(mc_queue *queue, mc_watch *watch, int64_t cycles) {
  (void)queue, (void)cycles;
  return watch->verdicts[0] = watch->is_cancelled && watch->is_cancelled(watch->context);
}

/* The calling thread's current device, and its compute capability: 80 for 8.0. */
static inline int mc_find_device(int *device, int *capability) {
  int count = 0, major = 0, minor = 0, status;
  if ((status = mc_status(cudaGetDeviceCount(&count)))) return status;
  if (count == 0) return MC_NO_DEVICE;
  if ((status = mc_status(cudaGetDevice(device)))) return status;
  if ((status = mc_status(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, *device)))) return status;
  if ((status = mc_status(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, *device)))) return status;
  *capability = 10 * major + minor;
  return *capability < MC_OLDEST_CAPABILITY ? MC_OLD_DEVICE : 0;
}

static inline void mc_forget_graph(mc_gpu *gpu, mc_queue *queue, int slot) {
  if (gpu->graphs[slot]) mc_note(queue, cudaGraphExecDestroy(gpu->graphs[slot]));
  gpu->graphs[slot] = NULL;
  gpu->is_known[slot] = false;
}

static inline int mc_forget_graphs(mc_gpu *gpu) {
  mc_queue queue = {NULL, 0};
  for (int slot = 0; slot < MC_GRAPHS; slot++) mc_forget_graph(gpu, &queue, slot);
  return queue.status;
}

/* It releases all that it can, and returns the first failure. */
static inline int mc_gpu_close(mc_gpu *gpu) {
  mc_queue queue = {NULL, mc_forget_graphs(gpu)};
  if (gpu->recorder) mc_note(&queue, cudaStreamDestroy(gpu->recorder));
  if (gpu->block) mc_note(&queue, cudaFree(gpu->block));
  return queue.status;
}

/* Takes a `gpu` that is all zeros. The weights are uploaded to the start of its block. */
static inline int mc_gpu_open(mc_gpu *gpu, size_t bytes, const void *weights, size_t weight_bytes) {
  int capability, status = mc_find_device(&gpu->device, &capability);
  void *block = NULL;
  cudaStream_t recorder = NULL;
  if (!status && !(status = mc_status(cudaMalloc(&block, bytes)))) gpu->block = block;
  if (!status && !(status = mc_status(cudaStreamCreateWithFlags(&recorder, cudaStreamNonBlocking))))
    gpu->recorder = recorder;
  if (!status) status = mc_copy_now(gpu->block, weights, weight_bytes);
  if (status) mc_gpu_close(gpu);
  return status;
}

static inline mc_queue mc_queue_on(int device, void *stream) {
  mc_queue queue = {stream, 0};
  int current;
  if (mc_note(&queue, cudaGetDevice(&current)) && current != device) queue.status = MC_WRONG_DEVICE;
  return queue;
}

/* Where kernels find a tensor: in place if that is on the device and aligned to 16 bytes, else at `offset`. */
static inline void *mc_place(const mc_gpu *gpu, mc_queue *queue, const void *tensor, size_t offset, bool may_stage) {
  struct cudaPointerAttributes where;
  if (!tensor || queue->status || !mc_note(queue, cudaPointerGetAttributes(&where, tensor))) return gpu->block + offset;
  if (where.type == cudaMemoryTypeManaged || (where.type == cudaMemoryTypeDevice && where.device == gpu->device))
    return (uintptr_t)tensor % 16 ? gpu->block + offset : (void *)(uintptr_t)tensor;
  if (where.type == cudaMemoryTypeDevice || !may_stage) queue->status = MC_WRONG_DEVICE;
  return gpu->block + offset;
}

static inline const void *mc_bring(const mc_gpu *gpu, mc_queue *queue, const void *input, size_t bytes, size_t offset,
                                   bool may_stage) {
  void *const place = mc_place(gpu, queue, input, offset, may_stage);
  mc_copy(queue, place, input, bytes);
  return place;
}

/* Where that fails, as it may under a profiler or with little memory, runs are launched plainly from then on. */
static inline void mc_record(mc_gpu *gpu, mc_schedule *schedule, void *frame, int slot) {
  mc_queue recording = {gpu->recorder, 0};
  cudaGraph_t graph = NULL;
  cudaGraphExec_t ready = NULL;
  if (mc_note(&recording, cudaStreamBeginCapture(gpu->recorder, cudaStreamCaptureModeThreadLocal))) {
    schedule(frame, &recording);
    if (mc_note(&recording, cudaStreamEndCapture(gpu->recorder, &graph)) &&
        mc_note(&recording, cudaGraphInstantiateWithFlags(&ready, graph, 0)))
      gpu->graphs[slot] = ready;
    if (graph) mc_note(&recording, cudaGraphDestroy(graph));
  }
  gpu->cannot_record = !gpu->graphs[slot];
}

/* Sizes with the same result get grids that suit each other. */
static inline int64_t mc_magnitude(int64_t size) {
  int64_t bits = 0;
  while (size > INT64_C(1) << bits) bits++;
  return bits;
}

/* Runs a schedule. A graph serves the frames with one `key`, and is recorded when one among the `recent` comes again. */
static inline void mc_replay(mc_gpu *gpu, mc_queue *queue, mc_schedule *schedule, void *frame, const void *key,
                             void *recent, size_t bytes) {
  enum cudaStreamCaptureStatus capture;
  if (queue->status || !mc_note(queue, cudaStreamIsCapturing(queue->stream, &capture))) return;
  if (gpu->cannot_record || capture != cudaStreamCaptureStatusNone) { /* the kernels may join the caller's graph */
    schedule(frame, queue);
    return;
  }
  for (int slot = 0; slot < MC_GRAPHS; slot++) {
    if (!gpu->is_known[slot] || memcmp((unsigned char *)recent + slot * bytes, key, bytes)) continue;
    if (!gpu->graphs[slot]) mc_record(gpu, schedule, frame, slot);
    if (gpu->cannot_record) schedule(frame, queue);
    else mc_note(queue, cudaGraphLaunch(gpu->graphs[slot], queue->stream));
    return;
  }
  mc_forget_graph(gpu, queue, gpu->oldest);
  memcpy((unsigned char *)recent + gpu->oldest * bytes, key, bytes);
  gpu->is_known[gpu->oldest] = true;
  gpu->oldest = (gpu->oldest + 1) % MC_GRAPHS;
  schedule(frame, queue);
}

#endif
