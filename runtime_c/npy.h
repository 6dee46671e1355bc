/* Reads and writes NumPy's .npy files. What is read is untrusted. */
#ifndef MINDCC_NPY_H
#define MINDCC_NPY_H

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base.h"
#include "scalar.h"

#define MC_MAX_RANK 32
#define MC_NPY_MAGIC "\x93NUMPY"

typedef enum {
  MC_BOOL,
  MC_INT8,
  MC_INT16,
  MC_INT32,
  MC_INT64,
  MC_UINT8,
  MC_UINT16,
  MC_UINT32,
  MC_UINT64,
  MC_FLOAT16,
  MC_BFLOAT16,
  MC_FLOAT32,
  MC_FLOAT64
} mc_dtype;

typedef struct {
  const char *name;
  char kind; /* as NumPy spells it: b, i, u or f */
  size_t bytes;
} mc_dtype_facts;

static const mc_dtype_facts mc_dtypes[] = {
    {"bool", 'b', 1},     {"int8", 'i', 1},    {"int16", 'i', 2},   {"int32", 'i', 4},  {"int64", 'i', 8},
    {"uint8", 'u', 1},    {"uint16", 'u', 2},  {"uint32", 'u', 4},  {"uint64", 'u', 8}, {"float16", 'f', 2},
    {"bfloat16", 'f', 2}, {"float32", 'f', 4}, {"float64", 'f', 8},
};

/* A file's header. */
typedef struct {
  char descr[16]; /* the dtype as written, shortened and made printable */
  bool numeric;   /* whether `dtype` could express it */
  mc_dtype dtype;
  bool swapped, fortran_order;
  int rank;
  int64_t shape[MC_MAX_RANK], count;
  char problem[128]; /* after a failure: the rest of a sentence that starts with the file's name */
} mc_npy;

#define MC_NPY_FAIL(npy, ...) (snprintf((npy)->problem, sizeof(npy)->problem, __VA_ARGS__), false)

static inline bool mc_little_endian(void) {
  const uint16_t one = 1;
  return *(const unsigned char *)&one;
}

static inline bool mc_npy_accept(const char **text, const char *token) {
  *text += strspn(*text, " \t\r\n");
  if (strncmp(*text, token, strlen(token))) return false;
  *text += strlen(token);
  return true;
}

static inline bool mc_npy_parse_string(const char **text, char *out, size_t size) {
  if (!mc_npy_accept(text, "'") && !mc_npy_accept(text, "\"")) return false;
  const char *end = strchr(*text, (*text)[-1]);
  if (!end) return false;
  size_t length = 0;
  for (const char *c = *text; c < end && length + 1 < size; c++) out[length++] = *c >= ' ' && *c <= '~' ? *c : '?';
  out[length] = '\0';
  *text = end + 1;
  return true;
}

static inline bool mc_npy_parse_dtype(const char **text, mc_npy *npy) {
  if (mc_npy_accept(text, "[")) return MC_NPY_FAIL(npy, "holds records with fields, not plain numbers");
  if (!mc_npy_parse_string(text, npy->descr, sizeof npy->descr)) return false;
  const char *code = npy->descr + (npy->descr[0] && strchr("<>|=", npy->descr[0]));
  npy->swapped = npy->descr[0] == (mc_little_endian() ? '>' : '<');
  for (int dtype = MC_BOOL; dtype <= MC_FLOAT64; dtype++) {
    const char spelling[] = {mc_dtypes[dtype].kind, (char)('0' + mc_dtypes[dtype].bytes), '\0'};
    if (dtype == MC_BFLOAT16 || strcmp(code, spelling)) continue;
    npy->dtype = (mc_dtype)dtype;
    npy->numeric = true;
  }
  return true;
}

static inline bool mc_npy_parse_order(const char **text, mc_npy *npy) {
  npy->fortran_order = mc_npy_accept(text, "True");
  return npy->fortran_order || mc_npy_accept(text, "False");
}

static inline bool mc_npy_parse_shape(const char **text, mc_npy *npy) {
  if (!mc_npy_accept(text, "(")) return false;
  int64_t volume = 1; /* of the axes that are not empty, so that no product of axes can overflow */
  npy->count = 1;
  while (!mc_npy_accept(text, ")")) {
    if (**text < '0' || **text > '9') return false;
    if (npy->rank == MC_MAX_RANK) return MC_NPY_FAIL(npy, "has more than %d axes", MC_MAX_RANK);
    char *end;
    int64_t length = strtoll(*text, &end, 10);
    if (length > PTRDIFF_MAX / 16 / volume) return MC_NPY_FAIL(npy, "claims a shape too large for any memory");
    volume *= mc_max(length, 1);
    npy->count *= npy->shape[npy->rank++] = length;
    *text = end + (*end == 'L'); /* as Python 2 wrote long integers */
    if (!mc_npy_accept(text, ",") && **text != ')') return false;
  }
  return true;
}

/* The header is a Python dictionary with exactly three keys. */
static inline bool mc_npy_parse(const char *text, mc_npy *npy) {
  static const char *const keys[] = {"descr", "fortran_order", "shape"};
  static bool (*const parsers[])(const char **, mc_npy *) = {mc_npy_parse_dtype, mc_npy_parse_order,
                                                             mc_npy_parse_shape};
  bool seen[3] = {false};
  if (!mc_npy_accept(&text, "{")) return false;
  while (!mc_npy_accept(&text, "}")) {
    char key[16];
    if (!mc_npy_parse_string(&text, key, sizeof key) || !mc_npy_accept(&text, ":")) return false;
    int k = 0;
    while (k < 3 && strcmp(key, keys[k])) k++;
    if (k == 3 || seen[k] || !parsers[k](&text, npy)) return false;
    seen[k] = true;
    if (!mc_npy_accept(&text, ",") && *text != '}') return false;
  }
  return seen[0] && seen[1] && seen[2] && !text[strspn(text, " \t\r\n")];
}

static inline bool mc_npy_read_bytes(FILE *file, mc_npy *npy, void *out, size_t bytes, const char *part) {
  if (fread(out, 1, bytes, file) == bytes) return true;
  if (ferror(file)) return MC_NPY_FAIL(npy, "cannot be read: %s", strerror(errno));
  return MC_NPY_FAIL(npy, "is truncated: it ends within its %s", part);
}

/* Leaves `file` at the first value. */
static inline bool mc_npy_read_header(FILE *file, mc_npy *npy) {
  unsigned char magic[6], version[2], size[4] = {0};
  *npy = (mc_npy){0};
  size_t found = fread(magic, 1, sizeof magic, file);
  if (ferror(file)) return MC_NPY_FAIL(npy, "cannot be read: %s", strerror(errno));
  if (!found) return MC_NPY_FAIL(npy, "is empty");
  if (memcmp(magic, MC_NPY_MAGIC, found)) return MC_NPY_FAIL(npy, "is not a .npy file; write one with numpy.save");
  if (!mc_npy_read_bytes(file, npy, version, 2, "header")) return false;
  if (version[0] < 1 || version[0] > 3 || version[1])
    return MC_NPY_FAIL(npy, "has .npy version %d.%d; versions 1.0, 2.0 and 3.0 are supported", version[0], version[1]);
  if (!mc_npy_read_bytes(file, npy, size, version[0] == 1 ? 2 : 4, "header")) return false;
  size_t length = size[0] | (size_t)size[1] << 8;
  if (size[2] || size[3]) return MC_NPY_FAIL(npy, "has a damaged header, longer than 64 KiB");

  char *text = calloc(length + 1, 1);
  if (!text) return MC_NPY_FAIL(npy, "cannot be read: out of memory");
  bool parsed = mc_npy_read_bytes(file, npy, text, length, "header") && mc_npy_parse(text, npy);
  free(text);
  return parsed || (!npy->problem[0] && MC_NPY_FAIL(npy, "has a damaged header"));
}

/* Floats convert to floats and integers to integers, as long as each value fits. */
static inline bool mc_npy_converts(const mc_npy *npy, mc_dtype dtype) {
  char from = mc_dtypes[npy->dtype].kind, to = mc_dtypes[dtype].kind;
  return npy->numeric && (from == 'u' ? 'i' : from) == (to == 'u' ? 'i' : to);
}

/* One value of any dtype, in its first bytes. */
typedef union {
  unsigned char bytes[8];
  uint16_t half;
  float single;
  double wide;
} mc_element;

static inline double mc_element_value(mc_element element, mc_dtype dtype) {
  if (dtype == MC_FLOAT16) return mc_from_f16(element.half);
  if (dtype == MC_BFLOAT16) return mc_from_bf16(element.half);
  return dtype == MC_FLOAT32 ? element.single : element.wide;
}

static inline bool mc_npy_convert_float(mc_npy *npy, mc_element *element, mc_dtype dtype) {
  double value = mc_element_value(*element, npy->dtype);
  if (dtype == MC_FLOAT16) element->half = mc_to_f16(value);
  if (dtype == MC_BFLOAT16) element->half = mc_to_bf16((float)value);
  if (dtype == MC_FLOAT32) element->single = (float)value;
  if (dtype == MC_FLOAT64) element->wide = value;
  if (!isfinite(value) || isfinite(mc_element_value(*element, dtype))) return true;
  return MC_NPY_FAIL(npy, "holds the %s value %g, which does not fit", mc_dtypes[npy->dtype].name, value);
}

static inline bool mc_npy_convert_integer(mc_npy *npy, mc_element *element, mc_dtype dtype) {
  mc_dtype_facts from = mc_dtypes[npy->dtype], to = mc_dtypes[dtype];
  bool little = mc_little_endian();
  bool negative = from.kind == 'i' && element->bytes[little ? from.bytes - 1 : 0] >> 7;
  uint64_t bits = negative ? UINT64_MAX : 0;
  for (size_t i = 0; i < from.bytes; i++) bits = bits << 8 | element->bytes[little ? from.bytes - 1 - i : i];
  for (size_t i = 0; i < to.bytes; i++) element->bytes[little ? i : to.bytes - 1 - i] = (unsigned char)(bits >> 8 * i);
  uint64_t largest = UINT64_MAX >> (64 - 8 * to.bytes + (to.kind == 'i'));
  if (negative ? to.kind == 'i' && ~bits <= largest : bits <= largest) return true;
  return MC_NPY_FAIL(npy, "holds the %s value %s%" PRIu64 ", which does not fit", from.name, negative ? "-" : "",
                     negative ? 0 - bits : bits);
}

static inline bool mc_npy_convert(mc_npy *npy, const unsigned char *in, mc_dtype dtype, unsigned char *out) {
  mc_element element = {{0}};
  size_t bytes = mc_dtypes[npy->dtype].bytes;
  for (size_t i = 0; i < bytes; i++) element.bytes[i] = in[npy->swapped ? bytes - 1 - i : i];
  bool fits = true;
  if (dtype == MC_BOOL)
    element.bytes[0] = element.bytes[0] != 0;
  else if (dtype != npy->dtype)
    fits = (mc_dtypes[dtype].kind == 'f' ? mc_npy_convert_float : mc_npy_convert_integer)(npy, &element, dtype);
  memcpy(out, element.bytes, mc_dtypes[dtype].bytes);
  return fits;
}

/* Steps `index` in Fortran order, where the first axis runs fastest, and returns its position in C order. */
static inline int64_t mc_npy_step_fortran(const mc_npy *npy, int64_t *index) {
  int64_t position = 0;
  for (int axis = 0; axis < npy->rank && ++index[axis] == npy->shape[axis]; axis++) index[axis] = 0;
  for (int axis = 0; axis < npy->rank; axis++) position = position * npy->shape[axis] + index[axis];
  return position;
}

/* Reads npy->count values into `out`, in C order, as a dtype for which mc_npy_converts holds. */
static inline bool mc_npy_read_values(FILE *file, mc_npy *npy, mc_dtype dtype, void *out) {
  size_t from = mc_dtypes[npy->dtype].bytes, to = mc_dtypes[dtype].bytes;
  if (dtype == npy->dtype && dtype != MC_BOOL && !npy->swapped && !npy->fortran_order)
    return mc_npy_read_bytes(file, npy, out, (size_t)npy->count * to, "values");

  unsigned char chunk[4096];
  int64_t index[MC_MAX_RANK] = {0}, position = 0;
  for (int64_t left = npy->count; left > 0;) {
    size_t count = (size_t)mc_min(left, (int64_t)(sizeof chunk / from));
    if (!mc_npy_read_bytes(file, npy, chunk, count * from, "values")) return false;
    for (size_t i = 0; i < count; i++, left--) {
      if (!mc_npy_convert(npy, chunk + i * from, dtype, (unsigned char *)out + (size_t)position * to)) return false;
      position = npy->fortran_order ? mc_npy_step_fortran(npy, index) : position + 1;
    }
  }
  return true;
}

static inline size_t mc_element_count(int rank, const int64_t *shape) {
  size_t count = 1;
  for (int axis = 0; axis < rank; axis++) count *= (size_t)shape[axis];
  return count;
}

static inline bool mc_npy_write_header(FILE *file, mc_dtype dtype, int rank, const int64_t *shape) {
  enum { PREFIX = 10, ALIGNMENT = 64 };
  char text[2 * ALIGNMENT + 22 * MC_MAX_RANK];
  mc_dtype_facts facts = mc_dtypes[dtype];
  char order = facts.bytes == 1 ? '|' : mc_little_endian() ? '<' : '>';
  int length = snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", order, facts.kind,
                        (int)facts.bytes);
  for (int axis = 0; axis < rank; axis++)
    length += snprintf(text + length, sizeof text - (size_t)length, axis ? ", %" PRId64 : "%" PRId64, shape[axis]);
  length += snprintf(text + length, sizeof text - (size_t)length, rank == 1 ? ",), }" : "), }");
  int padded = (PREFIX + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX;
  return fprintf(file, MC_NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xff, padded >> 8, padded - 1, text) > 0;
}

/* On failure, errno says why. bfloat16, which NumPy lacks, is written as float32. */
static inline bool mc_npy_write(FILE *file, mc_dtype dtype, int rank, const int64_t *shape, const void *values) {
  size_t count = mc_element_count(rank, shape);
  if (!mc_npy_write_header(file, dtype == MC_BFLOAT16 ? MC_FLOAT32 : dtype, rank, shape)) return false;
  if (dtype != MC_BFLOAT16) return fwrite(values, mc_dtypes[dtype].bytes, count, file) == count;
  for (size_t i = 0; i < count; i++) {
    float value = mc_from_bf16(((const uint16_t *)values)[i]);
    if (fwrite(&value, sizeof value, 1, file) != 1) return false;
  }
  return true;
}

#endif
