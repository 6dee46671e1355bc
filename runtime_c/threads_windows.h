/* What pool.h needs of the system, on Windows. threads_posix.h says what each name means. */
#ifndef MINDCC_THREADS_WINDOWS_H
#define MINDCC_THREADS_WINDOWS_H

#include "system.h"

static inline int mc_usable_cpus(void) {
  DWORD_PTR allowed, all;
  int cpus = 0;
  /* A process that spans several groups of processors has no mask. */
  if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) || !allowed) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
  }
  for (; allowed; allowed &= allowed - 1) cpus++;
  return cpus;
}

static inline void mc_yield(void) { SwitchToThread(); }

/* MSVC has the atomics of C11 only as an experiment. */
typedef volatile LONG mc_shared;

MC_INLINE uint32_t mc_read(mc_shared *x) {
  const LONG value = *x;
  MemoryBarrier();
  return (uint32_t)value;
}

MC_INLINE uint32_t mc_write(mc_shared *x, uint32_t value) { return (uint32_t)InterlockedExchange(x, (LONG)value); }
MC_INLINE uint32_t mc_increase(mc_shared *x, int by) { return (uint32_t)InterlockedExchangeAdd(x, by); }

MC_INLINE uint32_t mc_write_if(mc_shared *x, uint32_t expected, uint32_t value) {
  return (uint32_t)InterlockedCompareExchange(x, (LONG)value, (LONG)expected);
}

MC_INLINE void mc_pause(void) { YieldProcessor(); }

typedef struct {
  SRWLOCK lock;
  CONDITION_VARIABLE woken;
} mc_monitor;

static inline void mc_monitor_open(mc_monitor *monitor) {
  InitializeSRWLock(&monitor->lock);
  InitializeConditionVariable(&monitor->woken);
}

static inline void mc_monitor_close(mc_monitor *monitor) { (void)monitor; }
static inline void mc_lock(mc_monitor *monitor) { AcquireSRWLockExclusive(&monitor->lock); }
static inline void mc_unlock(mc_monitor *monitor) { ReleaseSRWLockExclusive(&monitor->lock); }
static inline void mc_sleep(mc_monitor *monitor) {
  SleepConditionVariableSRW(&monitor->woken, &monitor->lock, INFINITE, 0);
}
static inline void mc_wake_all(mc_monitor *monitor) { WakeAllConditionVariable(&monitor->woken); }

typedef HANDLE mc_thread;

#define MC_THREAD_FUNCTION(name) DWORD WINAPI name(void *argument)

static inline bool mc_start_thread(mc_thread *thread, LPTHREAD_START_ROUTINE function, void *argument) {
  return (*thread = CreateThread(NULL, 0, function, argument, 0, NULL)) != NULL;
}

static inline void mc_join_thread(mc_thread thread) {
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

#endif
