/* One model reads the digit in each frame of a film. A second, which has state, steadies its answers. */
#include <stdio.h>

#include "../drawing.h"
#include "digits.h"
#include "smoother.h"

static unsigned char digits_memory[DIGITS_MEMORY_BYTES], smoother_memory[SMOOTHER_MEMORY_BYTES];

/* Returns what went wrong, or NULL. */
static const char *watch(digits_model *digits, smoother_model *smoother) {
  static const int film[] = {7, 7, 7, 1, 7, 7};
  for (size_t frame = 0; frame < sizeof film / sizeof *film; frame++) {
    float image[DIGITS_INPUT0_ELEMENTS], seen[DIGITS_OUTPUT0_ELEMENTS], steady[SMOOTHER_OUTPUT0_ELEMENTS];
    draw(image, film[frame]);
    int status = digits_run(digits, image, seen);
    if (status) return digits_strerror(status);
    status = smoother_run(smoother, seen, steady);
    if (status) return smoother_strerror(status);
    printf("seen %d, steadied %d\n", most_likely(seen), most_likely(steady));
  }
  return NULL;
}

int main(void) {
  digits_model *digits = digits_open(digits_memory, sizeof digits_memory, 0);
  smoother_model *smoother = smoother_open(smoother_memory, sizeof smoother_memory, 1);
  const char *problem = watch(digits, smoother);
  smoother_close(smoother);
  digits_close(digits);
  if (problem) fprintf(stderr, "%s\n", problem);
  return problem != NULL;
}
