# Firmware for Arm's MPS2 board with a Cortex-M4, which QEMU emulates:
#
#   cmake -S examples/firmware -B build/firmware -DCMAKE_TOOLCHAIN_FILE=cortex-m4.cmake
#   cmake --build build/firmware
#   qemu-system-arm -M mps2-an386 -nographic -semihosting -kernel build/firmware/firmware
cmake_minimum_required(VERSION 3.16)
project(firmware LANGUAGES C)

find_package(mindcc REQUIRED)
mindcc_add_model(digits MODEL ../digits.mindir)

add_executable(firmware main.c startup.c)
target_link_libraries(firmware PRIVATE digits)
target_link_options(firmware PRIVATE
  "-T${CMAKE_CURRENT_SOURCE_DIR}/mps2-an386.ld" -nostartfiles --specs=rdimon.specs -Wl,--gc-sections)
