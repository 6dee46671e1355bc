/* Continues a text with the file that chat.py uses. It needs nothing but the C library.

     python examples/chat/chat.py build/smollm2/model.onnx --vocabulary build/smollm2/vocabulary
     mindcc build build/smollm2/model.onnx --name llm --kind static -o build/smollm2/libllm.a --state 'past_key_values.*=present.*' --size batch_size=1 --size sequence_length=1 --size past_sequence_length=0..1023
     cc -O2 examples/chat/generate.c -Ibuild/smollm2 build/smollm2/libllm.a -lm -pthread -o build/generate
     build/generate build/smollm2/vocabulary "Paris is the capital of" */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "llm.h"

enum { VOCABULARY = LLM_OUTPUT0_ELEMENTS, CONTEXT = LLM_DIM_PAST_SEQUENCE_LENGTH_MAX + 1, NEW_TOKENS = 40 };

static unsigned char memory[LLM_MEMORY_BYTES], words[VOCABULARY][256]; /* each is its length and its bytes */
static int64_t tokens[CONTEXT + 1], mask[CONTEXT];
static float logits[VOCABULARY];

/* The longest token with which the text begins. A tokenizer's merges give mostly the same. */
static int64_t first_token(const char *text) {
  int64_t best = -1;
  for (int64_t token = 0; token < VOCABULARY; token++)
    if (!strncmp(text, (char *)words[token] + 1, words[token][0]) && words[token][0] > (best < 0 ? 0 : words[best][0]))
      best = token;
  return best;
}

int main(int argc, char **argv) {
  FILE *file = argc == 3 && *argv[2] ? fopen(argv[1], "rb") : NULL;
  llm_model *model = llm_open(memory, sizeof memory, 0);
  if (!file || !model) return fputs("usage: generate VOCABULARY TEXT\n", stderr), 1;
  for (int token = 0; token < VOCABULARY && fread(words[token], 1, 1, file); token++)
    if (fread(words[token] + 1, 1, words[token][0], file) < words[token][0]) break;
  fclose(file);

  int64_t count = 0;
  for (const char *text = argv[2]; *text && count < CONTEXT; text += words[tokens[count++]][0])
    if ((tokens[count] = first_token(text)) < 0) return fputs("The text has a byte that no token has.\n", stderr), 1;

  for (int64_t past = 0; past < count + NEW_TOKENS - 1 && past < CONTEXT; past++) {
    mask[past] = 1;
    const int status = llm_run(model, past, &tokens[past], mask, logits);
    if (status) return fprintf(stderr, "%s\n", llm_strerror(status)), 1;
    if (past + 1 < count) continue;
    int64_t best = 0;
    for (int64_t token = 1; token < VOCABULARY; token++) best = logits[token] > logits[best] ? token : best;
    fwrite(words[best] + 1, 1, words[best][0], stdout);
    fflush(stdout);
    tokens[past + 1] = best;
  }
  putchar('\n');
  llm_close(model);
  return 0;
}
