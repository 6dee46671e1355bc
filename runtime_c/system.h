/* Tells which kind of system this is, and the time. Include it before any system header.

   On a system that is neither POSIX nor Windows, the runtime needs only the C99 library. */
#ifndef MINDCC_SYSTEM_H
#define MINDCC_SYSTEM_H

#if defined(_WIN32)
#define MC_WINDOWS 1
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN 1
#endif
#include <windows.h>
#elif defined(__unix__) || defined(__APPLE__)
#define MC_POSIX 1
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#include <unistd.h>
#elif defined(__wasi__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE 1
#endif

#include <time.h>

#include "base.h"

/* Monotonic seconds; processor time on a system without such a clock. */
#if defined(MC_WINDOWS)
static inline double mc_now(void) {
  LARGE_INTEGER ticks, per_second;
  QueryPerformanceCounter(&ticks);
  QueryPerformanceFrequency(&per_second);
  return (double)ticks.QuadPart / (double)per_second.QuadPart;
}
#elif defined(MC_POSIX) || defined(__wasi__)
static inline double mc_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#else
static inline double mc_now(void) { return (double)clock() / CLOCKS_PER_SEC; }
#endif

#if defined(MC_WINDOWS)
static inline long mc_process(void) { return (long)GetCurrentProcessId(); }
#elif defined(MC_POSIX)
static inline long mc_process(void) { return (long)getpid(); }
#else
static inline long mc_process(void) { return 0; }
#endif

#endif
