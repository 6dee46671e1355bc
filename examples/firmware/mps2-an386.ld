/* The board has RAM where a microcontroller has flash. Nothing writes to it, once the firmware is loaded. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : ALIGN(8) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);
  .bss : ALIGN(8) { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM

  /* The C library's heap, for printf, grows from here towards the stack. */
  end = ALIGN(8);
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  ASSERT(end + 8K <= stack_top, "too little RAM is left for the stack")
}
