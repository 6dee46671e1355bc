/* Small models behind command.h, chosen by the environment variable MODEL.

   "DTYPE RANK" copies one tensor of any shape. "tied" has ranged sizes, and "constant" has no inputs. */
#include "command.h"

#include "check.h"

typedef struct {
  int32_t threads, runs;
} state;

static int open_model(void **model, void *memory, size_t bytes, int threads, const char *weights) {
  CHECK((uintptr_t)memory % 64 == 0 && bytes >= sizeof(state) && !weights);
  *(state *)(*model = memory) = (state){threads, 0};
  return threads == 13;
}

static const char *describe(int status) { return status == 7 ? "an id is negative" : "unlucky"; }
static void close_model(void *model) { CHECK(((state *)model)->runs > 0); }

static mc_tensor copied;

static int run_copy(void *model, const int64_t *sizes, const void *const *in, void *const *out,
                    int64_t *const *shapes) {
  ((state *)model)->runs++;
  memcpy(shapes[0], sizes, (size_t)copied.rank * sizeof *sizes);
  memcpy(out[0], in[0], mc_element_count(copied.rank, sizes) * mc_dtypes[copied.dtype].bytes);
  return 0;
}

static void describe_copy(mc_program *program, const char *name) {
  static mc_size sizes[MC_MAX_RANK];
  static int64_t ranged[MC_MAX_RANK];
  static mc_tensor output;
  static int64_t bounds[MC_MAX_RANK];
  int rank = atoi(strchr(name, ' '));
  mc_dtype dtype = MC_BOOL;
  while (strncmp(name, mc_dtypes[dtype].name, strcspn(name, " "))) dtype++;
  for (int axis = 0; axis < rank; axis++) {
    sizes[axis] = (mc_size){"n", 0, bounds[axis] = axis < 3 ? 40 : 1};
    ranged[axis] = -1 - axis;
  }
  copied = (mc_tensor){"x", dtype, rank, rank ? ranged : NULL};
  output = (mc_tensor){"y", dtype, rank, rank ? bounds : NULL};
  program->sizes = rank ? sizes : NULL;
  program->inputs = &copied;
  program->outputs = &output;
  program->size_count = rank;
  program->input_count = program->output_count = 1;
  program->run = run_copy;
}

static int run_constant(void *model, const int64_t *sizes, const void *const *in, void *const *out,
                        int64_t *const *shapes) {
  (void)sizes, (void)in;
  ((state *)model)->runs++;
  memcpy(out[0], model, sizeof(state));
  shapes[0][0] = 2;
  return 0;
}

static int run_tied(void *model, const int64_t *sizes, const void *const *in, void *const *out,
                    int64_t *const *shapes) {
  const float *x = in[0];
  const int32_t *ids = in[1];
  run_constant(model, sizes, in, out, shapes);
  for (int64_t i = 0; i < sizes[0]; i++) {
    if (ids[i] < 0) return 7;
    ((float *)out[1])[i] = x[3 * i + ids[i] % 3];
  }
  shapes[1][0] = sizes[0];
  return 0;
}

int main(int argc, char **argv) {
  const mc_size sizes[] = {{"n", 1, 8}};
  const mc_tensor inputs[] = {{"x", MC_FLOAT32, 2, (int64_t[]){-1, 3}}, {"ids\n%s", MC_INT32, 1, (int64_t[]){-1}}};
  const mc_tensor outputs[] = {{"state", MC_INT32, 1, (int64_t[]){2}}, {"picked", MC_FLOAT32, 1, (int64_t[]){8}}};
  mc_program program = {"net",      64, 1,        2,        2,           sizes, inputs, outputs,
                        open_model, 0,  run_tied, describe, close_model, 0};
  const char *name = getenv("MODEL");
  CHECK(name);
  if (!strcmp(name, "constant"))
    program = (mc_program){"net", 64, 0, 0, 1, 0, 0, outputs, open_model, 0, run_constant, describe, close_model, 0};
  else if (strcmp(name, "tied"))
    describe_copy(&program, name);
  return mc_command(&program, argc, argv);
}
