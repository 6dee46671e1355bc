/* Instances of `digits` on threads of their own, each in a heap block that ends where its memory does. */
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "digits.h"
#include "drawing.h"

enum { INSTANCES = 4 };

typedef struct {
  digits_options options;
  int offset, digit;
  float probabilities[DIGITS_OUTPUT0_ELEMENTS];
} instance;

typedef struct {
  void (*task)(void *);
  void *argument;
} errand;

static void *do_errand(void *given) {
  ((errand *)given)->task(((errand *)given)->argument);
  return NULL;
}

static void run_at_once(void *calls, int count, void (*task)(void *), void *argument) {
  pthread_t threads[DIGITS_MAX_THREADS];
  errand each = {task, argument};
  for (int i = 0; i < count; i++) assert(!pthread_create(&threads[i], NULL, do_errand, &each));
  for (int i = 0; i < count; i++) assert(!pthread_join(threads[i], NULL));
  *(int *)calls += count;
}

static void run_in_turn(void *calls, int count, void (*task)(void *), void *argument) {
  for (int i = 0; i < count; i++) task(argument);
  *(int *)calls += count;
}

static void *use(void *given) {
  instance *self = given;
  unsigned char *block = memset(malloc(DIGITS_MEMORY_BYTES + self->offset), 0xff, DIGITS_MEMORY_BYTES + self->offset);
  float image[DIGITS_INPUT0_ELEMENTS];
  digits_model *model;
  draw(image, self->digit);
  assert(digits_open_with(&model, block + self->offset + 1, DIGITS_MEMORY_BYTES - 1, &self->options) ==
         DIGITS_STATUS_SMALL_MEMORY);
  assert(!digits_open_with(&model, block + self->offset, DIGITS_MEMORY_BYTES, &self->options));
  for (int run = 0; run < 2; run++)
    assert(!digits_run(model, image, self->probabilities) && most_likely(self->probabilities) == self->digit);
  digits_close(model);
  free(block);
  return NULL;
}

int main(int argc, char **argv) {
  int calls[2] = {0};
  assert(argc == 2);
  instance instances[INSTANCES] = {
      {.options = {.threads = 1}, .offset = 1, .digit = 1},
      {.options = {.threads = 3}, .offset = 17, .digit = 7},
      {.options = {.threads = 3, .run_tasks = run_at_once, .pool = &calls[0]}, .offset = 33, .digit = 1},
      {.options = {.threads = 2, .run_tasks = run_in_turn, .pool = &calls[1]}, .offset = 49, .digit = 7},
  };
  pthread_t threads[INSTANCES];
  for (int i = 0; i < INSTANCES; i++) {
    instances[i].options.weights_path = argv[1];
    assert(!pthread_create(&threads[i], NULL, use, &instances[i]));
  }
  for (int i = 0; i < INSTANCES; i++) assert(!pthread_join(threads[i], NULL));
  assert(calls[0] == 2 * 3 && calls[1] == 2 * 2);
  for (int i = 0; i < 2; i++)
    assert(!memcmp(instances[i].probabilities, instances[i + 2].probabilities, sizeof instances[i].probabilities));
  return 0;
}
