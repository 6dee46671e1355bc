/* Weights in a file of their own: maps it, and checks it. What is read is untrusted. */
#ifndef MINDCC_WEIGHTS_FILE_H
#define MINDCC_WEIGHTS_FILE_H

#include "system.h"

#include "checksum.h"

#define MC_WEIGHTS_MAGIC "mindccmodel"
#define MC_WEIGHTS_VERSION 1

/* Little-endian. The weights follow it. */
typedef struct {
  char magic[12];
  uint32_t version;
  uint64_t model; /* a hash of the code that reads them */
  uint64_t bytes; /* of the weights */
  mc_checksum checksum;
} mc_weights_header;

MC_STATIC_ASSERT(the_header_has_no_padding, sizeof(mc_weights_header) == 64);

typedef enum { MC_WEIGHTS_FIT, MC_WEIGHTS_DAMAGED, MC_WEIGHTS_OTHER_VERSION, MC_WEIGHTS_OTHER_MODEL } mc_weights_verdict;

typedef struct {
  const unsigned char *start;
  size_t bytes;
} mc_view;

/* Whether `file` holds the `bytes` of weights that `model` reads. */
static inline mc_weights_verdict mc_check_weights(mc_view file, uint64_t model, uint64_t bytes) {
  mc_weights_header header;
  if (file.bytes < sizeof header) return MC_WEIGHTS_DAMAGED;
  memcpy(&header, file.start, sizeof header);
  if (memcmp(header.magic, MC_WEIGHTS_MAGIC, sizeof header.magic)) return MC_WEIGHTS_DAMAGED;
  if (header.version != MC_WEIGHTS_VERSION) return MC_WEIGHTS_OTHER_VERSION;
  const mc_view weights = {file.start + sizeof header, file.bytes - sizeof header};
  if (header.bytes != weights.bytes) return MC_WEIGHTS_DAMAGED;
  if (header.model != model || header.bytes != bytes) return MC_WEIGHTS_OTHER_MODEL;
  return mc_has_checksum(weights.start, weights.bytes, &header.checksum) ? MC_WEIGHTS_FIT : MC_WEIGHTS_DAMAGED;
}

/* mc_map_file gives a read-only view, whose pages all that map the file share. An empty file has no start. */
#if defined(MC_WINDOWS)

static inline bool mc_map_file(const char *path, mc_view *view) {
  HANDLE file = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_EXISTING, 0, NULL);
  if (file == INVALID_HANDLE_VALUE) return false;
  LARGE_INTEGER size = {.QuadPart = -1};
  HANDLE mapping = GetFileSizeEx(file, &size) ? CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
  *view = (mc_view){mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL, (size_t)size.QuadPart};
  if (mapping) CloseHandle(mapping);
  CloseHandle(file);
  return view->start || !size.QuadPart;
}

static inline void mc_unmap_file(mc_view view) {
  if (view.start) UnmapViewOfFile(view.start);
}

#elif defined(MC_POSIX)

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

static inline bool mc_map_file(const char *path, mc_view *view) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a named pipe must not keep this waiting */
  if (file < 0) return false;
  struct stat facts;
  const bool is_regular = !fstat(file, &facts) && S_ISREG(facts.st_mode);
  const size_t bytes = is_regular ? (size_t)facts.st_size : 0;
  void *start = bytes ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
  close(file);
  *view = (mc_view){start, bytes};
  return is_regular && start != MAP_FAILED;
}

static inline void mc_unmap_file(mc_view view) {
  if (view.start) munmap((void *)(uintptr_t)view.start, view.bytes);
}

#else

static inline bool mc_map_file(const char *path, mc_view *view) {
  (void)path, (void)view;
  return false;
}

static inline void mc_unmap_file(mc_view view) { (void)view; }

#endif
#endif
