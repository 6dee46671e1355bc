/* Input for digits.mindir, and the reading of its output. */
#ifndef DRAWING_H
#define DRAWING_H

enum { SIDE = 28, DIGITS = 10 };

/* Draws a 1 or a 7 on a blank image. */
static inline void draw(float image[SIDE * SIDE], int digit) {
  for (int i = 0; i < SIDE * SIDE; i++) image[i] = 0;
  for (int pen = 0; pen < 3; pen++) {
    for (int column = 9; column < 19 && digit == 7; column++) image[(5 + pen) * SIDE + column] = 1;
    for (int row = digit == 7 ? 7 : 5; row < 23; row++) image[row * SIDE + (digit == 7 ? 19 - row / 3 : 13) + pen] = 1;
  }
}

static inline int most_likely(const float probabilities[DIGITS]) {
  int best = 0;
  for (int digit = 1; digit < DIGITS; digit++)
    if (probabilities[digit] > probabilities[best]) best = digit;
  return best;
}

#endif
