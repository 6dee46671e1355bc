/* Continues a text greedily, or measures how well the model foresees it. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gpt2.h"
#include "tokenizer.h"

enum { CONTEXT = 1024, VOCABULARY = GPT2_OUTPUT0_ELEMENTS };

static unsigned char memory[GPT2_MEMORY_BYTES];
static float logits[VOCABULARY];

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void feed(gpt2_model *model, int32_t token, int32_t position) {
  const int status = gpt2_run(model, &token, &position, logits);
  if (status) fail(gpt2_strerror(status));
}

static int32_t most_likely(void) {
  int32_t best = 0;
  float peak = logits[0];
  for (int32_t token = 1; token < VOCABULARY; token++)
    if (logits[token] > peak) peak = logits[best = token];
  return best;
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void generate(gpt2_model *model, const int32_t *prompt, int32_t length, int32_t wanted) {
  int32_t position = 0;
  for (; position < length; position++) feed(model, prompt[position], position);
  const double start = seconds();
  for (int32_t token; position - length < wanted && position < CONTEXT && (token = most_likely()) != END_OF_TEXT;) {
    print_token(token);
    fflush(stdout);
    feed(model, token, position++);
  }
  putchar('\n');
  fflush(stdout);
  if (position > length) fprintf(stderr, "%.3f ms for each token\n", 1e3 * (seconds() - start) / (position - length));
}

static void measure(gpt2_model *model, const int32_t *text, int32_t length) {
  double surprise = 0;
  for (int32_t position = 0; position + 1 < length; position++) {
    feed(model, text[position], position);
    const float peak = logits[most_likely()];
    double total = 0;
    for (int32_t token = 0; token < VOCABULARY; token++) total += expf(logits[token] - peak);
    surprise += log(total) + peak - logits[text[position + 1]];
  }
  printf("perplexity %.3f over %d tokens\n", exp(surprise / (length - 1)), (int)length);
}

int main(int count, char **words) {
  if (count < 3 || count > 5) fail("usage: generate MERGES TEXT [TOKENS | perplexity [THREADS]]");
  setlocale(LC_CTYPE, "C.UTF-8");
  if (!read_merges(words[1])) fail("The first argument must be GPT-2's merges.txt.");
  int32_t *tokens = malloc((strlen(words[2]) + 1) * sizeof *tokens);
  if (!tokens) fail("There is not enough memory.");
  const size_t length = encode(words[2], tokens);
  const bool measures = count > 3 && !strcmp(words[3], "perplexity");
  if (length < 1u + measures) fail("The text is too short.");
  if (length >= CONTEXT && !measures) fail("The text fills the model's context of 1024 tokens.");

  gpt2_model *model = gpt2_open(memory, sizeof memory, count > 4 ? atoi(words[4]) : 0);
  if (!model) fail("The model does not run on this processor, or with that many threads.");
  if (measures) measure(model, tokens, length < CONTEXT ? (int32_t)length : CONTEXT);
  else
    generate(model, tokens, (int32_t)length, count > 3 ? atoi(words[3]) : 40);
  gpt2_close(model);
  free(tokens);
  return 0;
}
