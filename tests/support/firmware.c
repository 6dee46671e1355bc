/* Calls `net` on the tensors that firmware.py wrote. It prints how much of the stack that took. */
#include <stdio.h>

#include "net.h"
#include "tensors.h"

enum { WATCHED_WORDS = 1024, PAINT = 0x5eed5eed };

static unsigned char memory[NET_MEMORY_BYTES + 1];

int main(void) {
  net_model *model = net_open(memory + 1, NET_MEMORY_BYTES, 0);
  FILE *file = fopen("outputs", "wb");
  int deepest = 0;
  for (int call = 0; call < CALLS; call++) {
    volatile uint32_t *stack;
    __asm__ volatile("mov %0, sp" : "=r"(stack));
    for (int i = 1; i <= WATCHED_WORDS; i++) stack[-i] = PAINT;
    if (net_run(model, ARGUMENTS)) return 1;
    for (int i = deepest + 1; i <= WATCHED_WORDS; i++)
      if (stack[-i] != PAINT) deepest = i;
    WRITE_OUTPUTS(file);
  }
  printf("%d\n", 4 * deepest);
  return fclose(file);
}
