/* Runs one of the programs that precede this text, on the bytes of stdin. See harness.py for their order. */

static void *read_block(size_t bytes) {
  void *block = malloc(bytes);
  if (bytes && fread(block, 1, bytes, stdin) != bytes) abort();
  return block;
}

static int64_t read_number(void) {
  int64_t number;
  if (fread(&number, sizeof number, 1, stdin) != 1) abort();
  return number;
}

/* These bytes are NaN as any float, and no valid bool. */
static void *spoil(void *block, size_t bytes) { return memset(block, 0xff, bytes); }

static unsigned char *aligned_block(size_t bytes) { return spoil(aligned_alloc(64, bytes), bytes); }

int main(int count, char **words) {
  if (count != 3) abort();
  static mc_pool pool;
  static call run;
  mc_pool_open(&pool, atoi(words[2]));
  const size_t weight_bytes = read_number(), state_bytes = read_number(), arena_bytes = read_number();
  run.weights = aligned_block(weight_bytes);
  run.state = aligned_block(state_bytes);
  run.arena = aligned_block(arena_bytes);
  if (fread(run.weights, 1, weight_bytes, stdin) != weight_bytes) abort();
  memcpy(run.state, run.weights, state_bytes);

  for (int64_t calls = read_number(); calls > 0; calls--) {
    const int64_t sizes = read_number(), inputs = read_number(), outputs = read_number();
    size_t bytes[MOST];
    for (int64_t i = 0; i < sizes; i++) run.sizes[i] = read_number();
    for (int64_t i = 0; i < inputs; i++) run.inputs[i] = read_block(read_number());
    for (int64_t i = 0; i < outputs; i++) {
      bytes[i] = read_number();
      run.outputs[i] = spoil(malloc(bytes[i]), bytes[i]);
    }
    spoil(run.arena, arena_bytes);
    programs[atoi(words[1])](&pool, &run);
    fwrite(run.sizes, sizeof(int64_t), sizes, stdout);
    for (int64_t i = 0; i < outputs; i++) fwrite(run.outputs[i], 1, bytes[i], stdout), free(run.outputs[i]);
    for (int64_t i = 0; i < inputs; i++) free(run.inputs[i]);
  }
  mc_pool_close(&pool);
  return 0;
}
