/* Calls a model from C:

     mindcc build examples/digits.mindir --kind static -o build/libdigits.a
     cc examples/embed.c -Ibuild build/libdigits.a -lm -pthread -o build/embed */
#include <stdio.h>

#include "digits.h"

static unsigned char memory[DIGITS_MEMORY_BYTES];

int main(void) {
  float image[28][28] = {{0}}, probabilities[DIGITS_OUTPUT0_ELEMENTS];
  for (int pen = 0; pen < 3; pen++) {
    for (int column = 9; column < 19; column++) image[5 + pen][column] = 1;
    for (int row = 7; row < 23; row++) image[row][19 - row / 3 + pen] = 1;
  }

  digits_model *model = digits_open(memory, sizeof memory, 1);
  int status = digits_run(model, &image[0][0], probabilities);
  digits_close(model);
  if (status != DIGITS_STATUS_OK) {
    fprintf(stderr, "%s\n", digits_strerror(status));
    return 1;
  }

  int best = 0;
  for (int digit = 1; digit < DIGITS_OUTPUT0_ELEMENTS; digit++)
    if (probabilities[digit] > probabilities[best]) best = digit;
  printf("digit %d\n", best);
  return 0;
}
