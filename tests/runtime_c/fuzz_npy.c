/* Damaged .npy files must be refused with a reason, or read within bounds: fuzz_npy [ROUNDS] mutates valid ones.
   Build with -DLIBFUZZER -fsanitize=fuzzer to let libFuzzer do the mutating. */
#define _GNU_SOURCE 1
#include "check.h"
#include "npy.h"

/* Whatever is accepted must survive being written and read again. */
static void check_round_trip(const mc_npy *npy, mc_dtype dtype, const void *values, size_t bytes) {
  FILE *file = fmemopen(NULL, 2 * bytes + 2048, "w+");
  mc_npy again;
  CHECK(file && mc_npy_write(file, dtype, npy->rank, npy->shape, values));
  rewind(file);
  CHECK(mc_npy_read_header(file, &again) && ftell(file) % 64 == 0);
  CHECK(again.rank == npy->rank && !memcmp(again.shape, npy->shape, sizeof again.shape));
  void *copy = malloc(bytes + !bytes);
  CHECK(mc_npy_read_values(file, &again, dtype, copy) && (dtype == MC_BFLOAT16 || !memcmp(copy, values, bytes)));
  free(copy);
  fclose(file);
}

static bool try_file(const uint8_t *data, size_t size) {
  FILE *file = fmemopen((void *)data, size, "r");
  CHECK(file);
  mc_npy npy;
  bool accepted = mc_npy_read_header(file, &npy);
  CHECK(accepted == !npy.problem[0] && npy.count >= 0);
  long start = ftell(file);
  for (mc_dtype dtype = MC_BOOL; accepted && npy.count <= 4096 && dtype <= MC_FLOAT64; dtype++) {
    if (!mc_npy_converts(&npy, dtype)) continue;
    size_t bytes = (size_t)npy.count * mc_dtypes[dtype].bytes;
    void *values = malloc(bytes + !bytes);
    fseek(file, start, SEEK_SET);
    if (mc_npy_read_values(file, &npy, dtype, values))
      check_round_trip(&npy, dtype, values, bytes);
    else
      CHECK(npy.problem[0]);
    free(values);
  }
  fclose(file);
  return accepted;
}

#ifdef LIBFUZZER
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size) try_file(data, size);
  return 0;
}
#else
#define PICK(array, state) array[draw(state) % COUNT(array)]

static size_t make_file(uint8_t *file, uint64_t *state) {
  static const char *const dtypes[] = {"|b1", "|i1", ">i2", "<i8", "|u1", ">u8", "<f2", ">f4", "<f8", "<c8"};
  static const char *const shapes[] = {"", "5,", "2, 3", "3, 0, 2", "2, 1, 2, 3", "4294967296, 16777216"};
  int length = sprintf((char *)file + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }%40s\n",
                       PICK(dtypes, state), draw(state) % 2 ? "True" : "False", PICK(shapes, state), "");
  memcpy(file, "\x93NUMPY\1\0\0\0", 10);
  file[8] = (uint8_t)length;
  for (int i = 0; i < 96; i++) file[10 + length + i] = (uint8_t)(draw(state) % 4 ? 0 : draw(state));
  return (size_t)(10 + length + 96);
}

static size_t mutate(uint8_t *file, size_t size, uint64_t *state) {
  static const char *const tokens[] = {"'", "\"", ",", ")", "(", "}", "[", "-", "0", "L", "1,1,1,1,1,1,1,1,1,1,1,1,",
                                       "9223372036854775808", "'shape':(),"};
  size_t where = draw(state) % size % 80;
  const char *token = PICK(tokens, state);
  switch (draw(state) % 4) {
    case 0:
      return 1 + draw(state) % size;
    case 1:
      file[where] = (uint8_t)draw(state);
      return size;
    default:
      memmove(file + where + strlen(token), file + where, size - where);
      memcpy(file + where, token, strlen(token));
      return size + strlen(token);
  }
}

int main(int argc, char **argv) {
  long rounds = argc > 1 ? atol(argv[1]) : 20000, accepted = 0;
  uint64_t state = 1;
  for (long round = 0; round < rounds; round++) {
    uint8_t file[512];
    size_t size = make_file(file, &state);
    for (uint32_t edits = draw(&state) % 4; edits > 0; edits--) size = mutate(file, size, &state);
    accepted += try_file(file, size);
  }
  CHECK(accepted > rounds / 5 && accepted < rounds * 4 / 5);
  return 0;
}
#endif
