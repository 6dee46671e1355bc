/* What a board's support package would bring: the vector table, and the way from reset to main.
   Input and output go to the debugger or the emulator, by semihosting. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern char data_in_flash[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

void initialise_monitor_handles(void);
int main(void);

#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xe000ed88)
#define FLOATING_POINT_UNIT (0xfu << 20)

void reset(void) {
  COPROCESSOR_ACCESS |= FLOATING_POINT_UNIT;
  __asm__ volatile("dsb\n\tisb" : : : "memory");
  memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
  memset(bss_start, 0, (size_t)(bss_end - bss_start));
  initialise_monitor_handles();
  const int status = main();
  fflush(NULL);
  _exit(status);
}

static void fault(void) { _exit(2); }

__attribute__((section(".vectors"), used)) static const struct {
  char *stack;
  void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
