#include "tokenizer.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { LONGEST = 128, SLOTS = 1 << 17 };

typedef struct {
  char bytes[LONGEST];
  size_t length;
  int32_t left; /* the first of the two tokens that merge into it */
} entry;

static entry vocabulary[END_OF_TEXT];
static int32_t slots[SLOTS]; /* a hash table: each token plus 1 */

static int32_t *slot_of(const entry *word) {
  uint32_t hash = 2166136261u;
  for (size_t i = 0; i < word->length; i++) hash = (hash ^ (unsigned char)word->bytes[i]) * 16777619u;
  for (;; hash++) {
    int32_t *slot = &slots[hash % SLOTS];
    if (!*slot) return slot;
    const entry *held = &vocabulary[*slot - 1];
    if (held->length == word->length && !memcmp(held->bytes, word->bytes, word->length)) return slot;
  }
}

static int32_t token_of(const entry *word) { return *slot_of(word) - 1; }

static bool join(entry *word, int32_t left, int32_t right) {
  if (left < 0 || right < 0 || vocabulary[left].length + vocabulary[right].length > LONGEST) return false;
  *word = vocabulary[left];
  memcpy(word->bytes + word->length, vocabulary[right].bytes, vocabulary[right].length);
  word->length += vocabulary[right].length;
  word->left = left;
  return true;
}

/* Bytes that print as themselves are the first 188 tokens. The file spells the others as U+0100 and on. */
static bool is_visible(int byte) { return (byte > 32 && byte < 127) || (byte > 160 && byte != 173); }

static int32_t token_spelled(const char *spelling) {
  entry word = {.length = 0};
  for (const unsigned char *at = (const unsigned char *)spelling; *at && word.length < LONGEST; at++) {
    int letter = *at;
    if (letter >= 0xc0 && at[1]) letter = (letter & 0x1f) << 6 | (*++at & 0x3f);
    word.bytes[word.length++] = letter < 256 ? (char)letter : vocabulary[letter - 256 + 188].bytes[0];
  }
  return token_of(&word);
}

bool read_merges(const char *path) {
  int32_t count = 0;
  for (int i = 0; i < 512; i++)
    if (is_visible(i % 256) == (i < 256)) {
      vocabulary[count] = (entry){.bytes = {(char)(i % 256)}, .length = 1};
      *slot_of(&vocabulary[count]) = count + 1;
      count++;
    }
  FILE *file = fopen(path, "rb");
  if (!file) return false;
  char line[1024];
  for (bool is_heading = true; count < END_OF_TEXT && fgets(line, sizeof line, file); is_heading = false) {
    if (is_heading) continue;
    const char *left = strtok(line, " "), *right = strtok(NULL, "\r\n");
    if (!left || !right || !join(&vocabulary[count], token_spelled(left), token_spelled(right))) break;
    *slot_of(&vocabulary[count]) = count + 1;
    count++;
  }
  fclose(file);
  return count == END_OF_TEXT;
}

typedef enum { END, SPACE, LETTER, DIGIT, OTHER } kind;

/* Beyond ASCII, the C library's locale says what a letter is. */
static kind kind_at(const char *text, size_t *width) {
  wchar_t letter;
  mbstate_t state = {0};
  *width = mbrtowc(&letter, text, 4, &state);
  if (*width == 0) return END;
  if (*width > 4) return *width = 1, OTHER;
  return iswspace((wint_t)letter) ? SPACE : iswdigit((wint_t)letter) ? DIGIT : iswalpha((wint_t)letter) ? LETTER : OTHER;
}

/* Merges stay within a piece: a contraction, a run of one kind with the space before it, or other white space. */
static size_t piece_length(const char *text) {
  static const char *const contractions[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
  for (size_t i = 0; i < sizeof contractions / sizeof *contractions; i++)
    if (!strncmp(text, contractions[i], strlen(contractions[i]))) return strlen(contractions[i]);
  size_t width, last = 0, length = text[0] == ' ' && kind_at(text + 1, &width) > SPACE;
  const kind run = kind_at(text + length, &width);
  for (; kind_at(text + length, &width) == run; length += width) last = length;
  return run == SPACE && text[length] && last ? last : length;
}

/* Applies the earliest merge that fits, until none does. */
static size_t merge(int32_t *tokens, size_t count) {
  for (;;) {
    int32_t best = END_OF_TEXT;
    size_t place = 0;
    for (size_t i = 0; i + 1 < count; i++) {
      entry word;
      const int32_t merged = join(&word, tokens[i], tokens[i + 1]) ? token_of(&word) : -1;
      if (merged >= 0 && merged < best && vocabulary[merged].left == tokens[i]) best = merged, place = i;
    }
    if (best == END_OF_TEXT) return count;
    tokens[place] = best;
    memmove(tokens + place + 1, tokens + place + 2, (--count - place - 1) * sizeof *tokens);
  }
}

size_t encode(const char *text, int32_t *tokens) {
  size_t count = 0;
  while (*text) {
    const size_t length = piece_length(text);
    for (size_t i = 0; i < length; i++) tokens[count + i] = token_of(&(entry){.bytes = {*text++}, .length = 1});
    count += merge(tokens + count, length);
  }
  return count;
}

void print_token(int32_t token) { fwrite(vocabulary[token].bytes, 1, vocabulary[token].length, stdout); }
