/* Trains the network of fashion_mnist.py under loss scaling, tests it, and saves its state. With $DATA the folder:

     python examples/fashion_mnist.py $DATA --amp O2 --epochs 3 --export build/fashion/step.mindir
     cmake -S examples/fashion_mnist_c -B build/fashion -Dmindcc_DIR=$(mindcc --cmake-dir)
     cmake --build build/fashion --parallel
     build/fashion/train $DATA 3 build/fashion/trained.state
     mindcc convert build/fashion/step.mindir build/fashion/trained.state -o build/fashion/trained.ckpt

   The schedule of the learning rate is part of the step, so give both commands the same number of epochs. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "step.h"

enum { BATCH = STEP_INPUT1_ELEMENTS, PIXELS = STEP_INPUT0_ELEMENTS / BATCH, MOST_SAMPLES = 60000 };

typedef struct {
  int count, order[MOST_SAMPLES];
  unsigned char images[MOST_SAMPLES][PIXELS], labels[MOST_SAMPLES];
} samples;

typedef struct {
  int batches, skipped, right;
  double loss;
} totals;

static void fail(const char *what, const char *which) {
  fprintf(stderr, "%s: %s\n", what, which);
  exit(EXIT_FAILURE);
}

/* Returns the number of items. zlib reads plain files too. */
static int read_idx(const char *folder, const char *part, const char *kind, int rank, void *items, int item_bytes) {
  char path[4096];
  gzFile file = NULL;
  for (int zipped = 0; zipped < 2 && !file; zipped++) {
    snprintf(path, sizeof path, "%s/%s-%s-idx%d-ubyte%s", folder, part, kind, rank, zipped ? ".gz" : "");
    file = gzopen(path, "rb");
  }
  if (!file) fail("cannot open", path);

  unsigned char header[16] = {0}, beyond;
  bool fits = gzread(file, header, 4 + 4 * rank) == 4 + 4 * rank && header[2] == 8 && header[3] == rank;
  int count = header[4] || header[5] ? 0 : header[6] << 8 | header[7];
  fits = fits && count >= BATCH && count <= MOST_SAMPLES;
  fits = fits && gzread(file, items, count * item_bytes) == count * item_bytes && gzread(file, &beyond, 1) == 0;
  if (gzclose(file) != Z_OK || !fits) fail("damaged, or not Fashion-MNIST", path);
  return count;
}

static void load(samples *set, const char *folder, const char *part) {
  set->count = read_idx(folder, part, "images", 3, set->images, PIXELS);
  if (read_idx(folder, part, "labels", 1, set->labels, 1) != set->count) fail("images and labels differ", part);
  for (int at = 0; at < set->count; at++) set->order[at] = at;
}

static void shuffle(samples *set, uint64_t *seed) {
  for (int at = set->count - 1; at > 0; at--) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    int other = (int)((*seed >> 33) % (uint64_t)(at + 1)), kept = set->order[at];
    set->order[at] = set->order[other];
    set->order[other] = kept;
  }
}

static totals run_epoch(step_model *model, const samples *set, bool learn) {
  static float images[BATCH][PIXELS];
  int32_t labels[BATCH];
  totals sum = {0};
  for (int start = 0; start + BATCH <= set->count; start += BATCH) {
    for (int row = 0; row < BATCH; row++) {
      int sample = set->order[start + row];
      labels[row] = set->labels[sample];
      for (int at = 0; at < PIXELS; at++) images[row][at] = set->images[sample][at] * (1.0f / 255);
    }
    float loss;
    bool skipped;
    int32_t right;
    int status = step_run(model, images[0], labels, &learn, &loss, &skipped, &right);
    if (status) fail("the step failed", step_strerror(status));
    sum = (totals){sum.batches + 1, sum.skipped + skipped, sum.right + right, sum.loss + loss};
  }
  return sum;
}

static void save(const step_model *model, const char *path) {
  static unsigned char state[STEP_STATE_BYTES];
  int status = step_save_state(model, state, sizeof state);
  if (status) fail("cannot take the state", step_strerror(status));
  char draft[FILENAME_MAX]; /* an earlier state stays until the new one is whole */
  FILE *file = snprintf(draft, sizeof draft, "%s.draft", path) < (int)sizeof draft ? fopen(draft, "wb") : NULL;
  if (!file || fwrite(state, sizeof state, 1, file) != 1 || fclose(file) || rename(draft, path)) fail("cannot write", path);
}

int main(int argc, char **argv) {
  static unsigned char memory[STEP_MEMORY_BYTES];
  static samples training, test;
  if (argc < 3 || argc > 4 || atoi(argv[2]) < 1) fail("usage", "train FOLDER EPOCHS [STATE_FILE]");
  load(&training, argv[1], "train");
  load(&test, argv[1], "t10k");
  step_model *model = step_open(memory, sizeof memory, 0);
  if (!model) fail("cannot open the model", "this CPU lacks its instructions");

  uint64_t seed = 1;
  for (int epoch = 1; epoch <= atoi(argv[2]); epoch++) {
    shuffle(&training, &seed);
    totals sum = run_epoch(model, &training, true);
    printf("epoch %d: loss %.4f, %d of %d steps skipped\n", epoch, sum.loss / sum.batches, sum.skipped, sum.batches);
    fflush(stdout);
  }
  totals sum = run_epoch(model, &test, false);
  printf("test accuracy %.2f%%\n", 100.0 * sum.right / (sum.batches * BATCH));
  if (argc == 4) save(model, argv[3]);
  step_close(model);
  return EXIT_SUCCESS;
}
