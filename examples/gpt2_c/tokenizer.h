/* GPT-2's byte-pair encoding. Its whole vocabulary follows from the list of merges. */
#ifndef TOKENIZER_H
#define TOKENIZER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { END_OF_TEXT = 50256 };

bool read_merges(const char *path);

/* Returns the number of tokens. `tokens` needs room for one for each byte of the text. */
size_t encode(const char *text, int32_t *tokens);

void print_token(int32_t token);

#endif
