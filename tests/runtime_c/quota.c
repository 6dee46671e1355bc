/* quota PROCESS MOUNT prints the CPU quota that pool.h reads from stand-ins for /proc/self and /sys/fs/cgroup. */
#define MC_MAX_THREADS 2
#include "pool.h"

int main(int argc, char **argv) { return argc != 3 || printf("%ld\n", (long)mc_quota_cpus(argv[1], argv[2])) < 0; }
