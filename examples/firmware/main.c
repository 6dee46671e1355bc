/* Reads a digit on a microcontroller. The weights stay in flash. */
#include <stdio.h>

#include "../drawing.h"
#include "digits.h"

static unsigned char memory[DIGITS_MEMORY_BYTES];
static float image[DIGITS_INPUT0_ELEMENTS], probabilities[DIGITS_OUTPUT0_ELEMENTS];

int main(void) {
  digits_model *model = digits_open(memory, sizeof memory, 1);
  draw(image, 7);
  const int status = digits_run(model, image, probabilities);
  digits_close(model);
  if (status) {
    puts(digits_strerror(status));
    return 1;
  }
  printf("digit %d\n", most_likely(probabilities));
  return 0;
}
