/* The body of a built executable: PATH IN.npy... -o DIR [--threads N] [--weights FILE] [--bench].

   Include this file before any system header, describe the model in an mc_program, and return mc_command's status. */
#ifndef MINDCC_COMMAND_H
#define MINDCC_COMMAND_H

#include "files.h"

#include <limits.h>
#include <stdarg.h>

#include "npy.h"

/* A length that axes of the inputs have at run time, from low to high inclusive. */
typedef struct {
  const char *name;
  int64_t low, high;
} mc_size;

typedef struct {
  const char *name;
  mc_dtype dtype;
  int rank;
  /* NULL at rank 0. In an input, -1 - k stands for ranged size k; an output holds upper bounds. */
  const int64_t *shape;
} mc_tensor;

typedef struct {
  const char *name;
  size_t memory_bytes;
  int size_count, input_count, output_count;
  const mc_size *sizes; /* each table is NULL when its count is 0 */
  const mc_tensor *inputs, *outputs;
  /* This and `run` return 0 on success. */
  int (*open)(void **model, void *memory, size_t bytes, int threads, const char *weights);
  /* What is wrong with sizes that are each in their range, or NULL. It is NULL itself where nothing can be. */
  const char *(*misfit)(const int64_t *sizes);
  /* Writes output i densely to outputs[i], and its actual shape to shapes[i]. */
  int (*run)(void *model, const int64_t *sizes, const void *const *inputs, void *const *outputs,
             int64_t *const *shapes);
  const char *(*strerror)(int status);
  void (*close)(void *model);
  const char *weights; /* the name of their file, unless they are built in */
} mc_program;

/* One line of text; what does not fit is dropped. */
typedef struct {
  char text[8192];
  size_t length;
} mc_line;

/* Where a ranged size got its value. */
typedef struct {
  const mc_tensor *input;
  int axis;
} mc_origin;

typedef struct mc_block {
  struct mc_block *previous;
} mc_block;

typedef struct {
  const mc_program *program;
  const char **paths, *folder, *weights;
  int path_count, threads;
  bool bench, help;
  int64_t *sizes, **shapes;
  mc_origin *origins;
  void **inputs, **outputs, *model;
  mc_block *blocks; /* everything allocated, to be freed together */
  mc_line line;
} mc_invocation;

/* Returns false, so that a function can describe its failure and report it in one statement. */
#if defined(__GNUC__) && !defined(MC_WINDOWS)
__attribute__((format(printf, 2, 3)))
#endif
static inline bool mc_say(mc_invocation *call, const char *format, ...) {
  mc_line *line = &call->line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line->text + line->length, sizeof line->text - line->length, format, arguments);
  va_end(arguments);
  /* Names and paths can hold anything, and must neither break the line nor drive the terminal. */
  for (char *c = line->text + line->length; *c; c++, line->length++)
    if ((unsigned char)*c < ' ' || *c == 0x7f) *c = '?';
  return false;
}

static inline void mc_say_shape(mc_invocation *call, int rank, const int64_t *shape) {
  mc_say(call, "[");
  for (int axis = 0; axis < rank; axis++) {
    if (axis) mc_say(call, ", ");
    if (shape[axis] >= 0) {
      mc_say(call, "%" PRId64, shape[axis]);
    } else {
      const mc_size *size = &call->program->sizes[-1 - shape[axis]];
      mc_say(call, "%s:%" PRId64 "..%" PRId64, size->name, size->low, size->high);
    }
  }
  mc_say(call, "]");
}

static inline void mc_say_type(mc_invocation *call, const mc_tensor *tensor) {
  mc_say(call, "%s", mc_dtypes[tensor->dtype].name);
  mc_say_shape(call, tensor->rank, tensor->shape);
}

static inline void mc_print_line(mc_invocation *call, FILE *stream) {
  fprintf(stream, "%s\n", call->line.text);
  call->line.text[call->line.length = 0] = '\0';
}

/* Aligned to a cache line and not cleared, so that pages the model never uses are never touched. */
static inline void *mc_allocate(mc_invocation *call, size_t count, size_t each) {
  enum { LINE = 64 };
  mc_block *block = count > (SIZE_MAX - 2 * LINE) / each ? NULL : malloc(2 * LINE + count * each);
  if (!block) {
    mc_say(call, "out of memory: cannot allocate %.0f bytes", (double)count * (double)each);
    return NULL;
  }
  *block = (mc_block){call->blocks};
  call->blocks = block;
  return (char *)block + LINE + (0 - (uintptr_t)block) % LINE;
}

#define MC_ALLOCATE(call, array, count) ((array) = mc_allocate(call, (size_t)(count), sizeof *(array)))

static inline bool mc_parse_threads(mc_invocation *call, const char *text) {
  char *end;
  long long threads = strtoll(text, &end, 10);
  if (*text < '0' || *text > '9' || *end)
    return mc_say(call, "--threads expects a whole number (0 for automatic), but got '%s'", text);
  call->threads = (int)mc_min(threads, INT_MAX);
  return true;
}

static inline bool mc_parse_arguments(mc_invocation *call, int argc, char **argv) {
  bool options = true;
  if (!MC_ALLOCATE(call, call->paths, argc)) return false;
  for (int i = 1; i < argc; i++) {
    const char *word = argv[i];
    if (!options || word[0] != '-') {
      call->paths[call->path_count++] = word;
    } else if (!strcmp(word, "--")) {
      options = false;
    } else if (!strcmp(word, "--help") || !strcmp(word, "-h")) {
      call->help = true;
    } else if (!strcmp(word, "--bench")) {
      call->bench = true;
    } else if (!strcmp(word, "-o")) {
      if (++i == argc || !argv[i][0]) return mc_say(call, "-o expects a folder");
      call->folder = argv[i];
    } else if (!strcmp(word, "--weights") && call->program->weights) {
      if (++i == argc) return mc_say(call, "--weights expects a file");
      call->weights = argv[i];
    } else if (!strcmp(word, "--threads")) {
      if (!mc_parse_threads(call, ++i < argc ? argv[i] : "")) return false;
    } else if (!strncmp(word, "--threads=", strlen("--threads="))) {
      if (!mc_parse_threads(call, word + strlen("--threads="))) return false;
    } else {
      return mc_say(call, "unknown option '%s'; see --help", word);
    }
  }
  return true;
}

static inline bool mc_check_arguments(mc_invocation *call) {
  int expected = call->program->input_count;
  for (int i = 0; i < call->path_count; i++)
    if (mc_starts_with(call->paths[i], "PK\3\4"))
      return mc_say(call, "'%s' is an .npz archive; unzip it, and pass its .npy files in the order that --help shows",
                    call->paths[i]);
  if (call->path_count == expected)
    return call->folder || call->bench || mc_say(call, "name a folder for the outputs with -o DIR, or pass --bench");
  mc_say(call, "expected %d input file%s", expected, expected == 1 ? "" : "s");
  for (int i = 0; i < expected; i++) {
    mc_say(call, "%s'%s' ", i ? ", " : " (", call->program->inputs[i].name);
    mc_say_type(call, &call->program->inputs[i]);
  }
  return mc_say(call, "%s, but got %d", expected ? ")" : "", call->path_count);
}

static inline void mc_print_help(mc_invocation *call, const char *path) {
  const mc_program *program = call->program;
  printf("usage: %s%s -o DIR [--threads N] [--bench]\n\n", path, program->input_count ? " IN.npy..." : "");
  puts("  -o DIR       write the outputs into DIR, creating it if need be\n"
       "  --threads N  run on N threads (default: 0, one per usable CPU)\n"
       "  --bench      then time further runs for about a second; -o becomes optional");
  if (program->weights)
    printf("  --weights F  read the weights from F (default: %s, beside this program)\n", program->weights);
  if (program->input_count) puts("\ninputs, in order:");
  for (int i = 0; i < program->input_count; i++) {
    mc_say(call, "  %s  ", program->inputs[i].name);
    mc_say_type(call, &program->inputs[i]);
    mc_print_line(call, stdout);
  }
  puts(program->size_count ? "\noutputs, at their largest:" : "\noutputs:");
  for (int i = 0; i < program->output_count; i++) {
    mc_say(call, "  out%d.npy  %s  ", i, program->outputs[i].name);
    mc_say_type(call, &program->outputs[i]);
    mc_print_line(call, stdout);
  }
}

static inline void mc_say_expected(mc_invocation *call, int index) {
  mc_say(call, "input '%s' expects ", call->program->inputs[index].name);
  mc_say_type(call, &call->program->inputs[index]);
  mc_say(call, ", but '%s' ", call->paths[index]);
}

static inline bool mc_say_mismatch(mc_invocation *call, int index, const mc_npy *npy) {
  mc_say_expected(call, index);
  mc_say(call, npy->numeric ? "holds %s" : "holds dtype '%s' ", npy->numeric ? mc_dtypes[npy->dtype].name : npy->descr);
  mc_say_shape(call, npy->rank, npy->shape);
  return false;
}

/* Checks a file's dtype and shape against an input, and takes the ranged sizes from it. */
static inline bool mc_match_input(mc_invocation *call, int index, const mc_npy *npy) {
  const mc_tensor *input = &call->program->inputs[index];
  if (!mc_npy_converts(npy, input->dtype) || npy->rank != input->rank) return mc_say_mismatch(call, index, npy);
  for (int axis = 0; axis < input->rank; axis++) {
    int64_t given = npy->shape[axis], k = -1 - input->shape[axis];
    if (k < 0 && given != input->shape[axis]) return mc_say_mismatch(call, index, npy);
    if (k < 0) continue;
    const mc_size *size = &call->program->sizes[k];
    mc_origin *origin = &call->origins[k];
    if (given < size->low || given > size->high) {
      mc_say_mismatch(call, index, npy);
      return mc_say(call, ": %s = %" PRId64 " is out of range", size->name, given);
    }
    if (origin->input && given != call->sizes[k]) {
      mc_say_mismatch(call, index, npy);
      return mc_say(call, ": %s is %" PRId64 " on axis %d, yet %" PRId64 " on axis %d of input '%s'", size->name, given,
                    axis, call->sizes[k], origin->axis, origin->input->name);
    }
    call->sizes[k] = given;
    *origin = (mc_origin){input, axis};
  }
  return true;
}

/* Nothing is allocated until the shape is one that the model takes. */
static inline bool mc_read_input(mc_invocation *call, int index, FILE *file) {
  mc_dtype dtype = call->program->inputs[index].dtype;
  mc_npy npy;
  if (mc_npy_read_header(file, &npy)) {
    if (!mc_match_input(call, index, &npy)) return false;
    if (!(call->inputs[index] = mc_allocate(call, (size_t)npy.count, mc_dtypes[dtype].bytes))) return false;
    if (mc_npy_read_values(file, &npy, dtype, call->inputs[index])) return true;
  }
  mc_say_expected(call, index);
  return mc_say(call, "%s", npy.problem);
}

static inline bool mc_read_inputs(mc_invocation *call) {
  const mc_program *program = call->program;
  if (!MC_ALLOCATE(call, call->inputs, program->input_count) || !MC_ALLOCATE(call, call->sizes, program->size_count) ||
      !MC_ALLOCATE(call, call->origins, program->size_count))
    return false;
  for (int k = 0; k < program->size_count; k++) {
    call->sizes[k] = program->sizes[k].low;
    call->origins[k].input = NULL;
  }
  for (int i = 0; i < program->input_count; i++) {
    FILE *file = fopen(call->paths[i], "rb");
    if (!file) {
      int error = errno;
      mc_say_expected(call, i);
      return mc_say(call, "cannot be opened: %s", strerror(error));
    }
    bool loaded = mc_read_input(call, i, file);
    fclose(file);
    if (!loaded) return false;
  }
  const char *problem = program->misfit ? program->misfit(call->sizes) : NULL;
  if (!problem) return true;
  mc_say(call, "the inputs do not fit: %s", problem);
  for (int k = 0; k < program->size_count; k++)
    mc_say(call, "%s%s = %" PRId64, k ? ", " : "; they have ", program->sizes[k].name, call->sizes[k]);
  return false;
}

/* Unless an option names their file, the weights lie beside the program. */
static inline bool mc_find_weights(mc_invocation *call, const char *self) {
  const char *name = call->program->weights;
  char *path;
  if (!name || call->weights) return true;
  if (!MC_ALLOCATE(call, path, strlen(self) + MC_PATH_BYTES + strlen(name))) return false;
  mc_locate_program(strcpy(path, self));
  char *end = path + strlen(path);
  while (end > path && !mc_is_separator(end[-1])) end--;
  strcpy(end, name);
  call->weights = path;
  return true;
}

static inline bool mc_open_model(mc_invocation *call) {
  const mc_program *program = call->program;
  if (!MC_ALLOCATE(call, call->outputs, program->output_count)) return false;
  if (!MC_ALLOCATE(call, call->shapes, program->output_count)) return false;
  for (int i = 0; i < program->output_count; i++) {
    const mc_tensor *output = &program->outputs[i];
    if (output->rank > MC_MAX_RANK) return mc_say(call, "output '%s' has more than %d axes", output->name, MC_MAX_RANK);
    call->outputs[i] = mc_allocate(call, mc_element_count(output->rank, output->shape), mc_dtypes[output->dtype].bytes);
    if (!call->outputs[i] || !MC_ALLOCATE(call, call->shapes[i], output->rank)) return false;
    for (int axis = 0; axis < output->rank; axis++) call->shapes[i][axis] = output->shape[axis];
  }
  void *memory = mc_allocate(call, program->memory_bytes, 1);
  if (!memory) return false;
  int status = program->open(&call->model, memory, program->memory_bytes, call->threads, call->weights);
  if (!status) return true;
  if (call->weights)
    return mc_say(call, "cannot open the model with '%s': %s", call->weights, program->strerror(status));
  return mc_say(call, "cannot open the model: %s", program->strerror(status));
}

static inline bool mc_run_model(mc_invocation *call) {
  const void *const *inputs = (const void *const *)call->inputs;
  int status = call->program->run(call->model, call->sizes, inputs, call->outputs, call->shapes);
  return !status || mc_say(call, "%s", call->program->strerror(status));
}

static inline bool mc_make_folder(mc_invocation *call, char *path) {
  for (char *end = strcpy(path, call->folder) + 1;; end++) {
    char found = *end;
    if (found && !mc_is_separator(found)) continue;
    *end = '\0';
    int error = mc_ensure_folder(path);
    if (error) return mc_say(call, "cannot create the folder '%s': %s", path, strerror(error));
    if (!(*end = found)) return true;
  }
}

static inline char *mc_output_path(const mc_invocation *call, int index, char *path) {
  snprintf(path, MC_PATH_BYTES, "%s/out%d.npy", call->folder, index);
  return path;
}

/* Finds the end of the outputs, an earlier run's included: a run leaves an unbroken series of arrays. */
static inline bool mc_survey_outputs(mc_invocation *call, int *end) {
  const int count = call->program->output_count;
  char path[MC_PATH_BYTES];
  for (*end = count; mc_exists(mc_output_path(call, *end, path));) ++*end;
  for (int i = 0; i < *end; i++) {
    mc_output_path(call, i, path);
    bool is_read = call->weights && mc_is_same_file(path, call->weights);
    for (int k = 0; k < call->path_count; k++) is_read |= mc_is_same_file(path, call->paths[k]);
    if (is_read) return mc_say(call, "'%s' is one of the files that were read; choose another folder", path);
    if (*end > count && !mc_starts_with(path, MC_NPY_MAGIC))
      return mc_say(call, "'%s' would pass for an output, but is not from an earlier run; choose another folder",
                    mc_output_path(call, count, path));
  }
  return true;
}

static inline int mc_write_draft(mc_invocation *call, int index, mc_draft *drafts) {
  const mc_tensor *output = &call->program->outputs[index];
  mc_output_path(call, index, drafts[index].place);
  int error = mc_name_draft(drafts, index + 1);
  if (error) return error;
  FILE *file = fopen(drafts[index].path, "wb");
  if (!file) return errno;
  if (mc_npy_write(file, output->dtype, output->rank, call->shapes[index], call->outputs[index]) && !fflush(file))
    error = mc_settle_draft(&drafts[index], file);
  else
    error = errno ? errno : ERANGE; /* C leaves it open whether a stream sets errno */
  return fclose(file) && !error ? errno : error;
}

static inline bool mc_check_written(mc_invocation *call, int index, int error) {
  char path[MC_PATH_BYTES];
  return !error || mc_say(call, "cannot write '%s': %s", mc_output_path(call, index, path), strerror(error));
}

/* All of them or none. They take the place of all that an earlier run has left. */
static inline bool mc_write_outputs(mc_invocation *call) {
  const int count = call->program->output_count;
  char path[MC_PATH_BYTES];
  mc_draft *drafts;
  int end;
  if (strlen(call->folder) > sizeof path - 32) return mc_say(call, "the name of the folder is too long");
  if (!mc_make_folder(call, path) || !mc_survey_outputs(call, &end) || !MC_ALLOCATE(call, drafts, count)) return false;
  for (int i = 0; i < count; i++) drafts[i] = (mc_draft){.lock = -1};
  bool done = true;
  for (int i = 0; done && i < count; i++) done = mc_check_written(call, i, mc_write_draft(call, i, drafts));
  for (int i = 0; done && i < count; i++) done = mc_check_written(call, i, mc_place_draft(&drafts[i]));
  for (int i = 0; i < count; i++) mc_drop_draft(&drafts[i]);
  while (done && end > count)
    if (remove(mc_output_path(call, --end, path)))
      done = mc_say(call, "cannot remove the earlier output '%s': %s", path, strerror(errno));
  return done;
}

static inline double mc_milliseconds(void) { return 1e3 * mc_now(); }

static inline int mc_compare_floats(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static inline bool mc_bench(mc_invocation *call) {
  enum { FEWEST = 3, MOST = 100000 };
  float *times;
  size_t runs = 0;
  if (!MC_ALLOCATE(call, times, MOST)) return false;
  for (double start = mc_milliseconds(), last = start; runs < FEWEST || (runs < MOST && last - start < 1000);) {
    if (!mc_run_model(call)) return false;
    double now = mc_milliseconds();
    times[runs++] = (float)(now - last);
    last = now;
  }
  qsort(times, runs, sizeof *times, mc_compare_floats);
  const float median = (times[(runs - 1) / 2] + times[runs / 2]) / 2;
  printf("median %.4f ms, minimum %.4f ms, %d runs\n", median, times[0], (int)runs);
  return true;
}

static inline bool mc_execute(mc_invocation *call) {
  if (!mc_check_arguments(call) || !mc_read_inputs(call) || !mc_open_model(call)) return false;
  bool done = mc_run_model(call) && (!call->folder || mc_write_outputs(call)) && (!call->bench || mc_bench(call));
  call->program->close(call->model);
  return done;
}

/* Returns the exit status: 0, or 1 after one line on standard error. */
static inline int mc_command(const mc_program *program, int argc, char **argv) {
  mc_invocation call = {.program = program};
  bool done = mc_parse_arguments(&call, argc, argv);
  if (done && call.help)
    mc_print_help(&call, argv[0]);
  else if (done)
    done = mc_find_weights(&call, argc ? argv[0] : "") && mc_execute(&call);
  if (!done) fprintf(stderr, "%s: error: %s\n", program->name, call.line.text);
  for (mc_block *block = call.blocks; block; block = call.blocks) {
    call.blocks = block->previous;
    free(block);
  }
  return !done;
}

#endif
