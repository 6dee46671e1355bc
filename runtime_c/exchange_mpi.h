/* Exchanges among ranks, over MPI. Include it before any system header.

   With each exchange, a rank tells the next member of the group what it is doing, and hears the same from the previous
   one. If they differ, or a partner stays silent, the whole job ends with a message. execution/mpi.py does likewise.

   A rank whose run fails sends its partners the cause in place of a greeting. If that is what it hears from all of
   them, they are still in step. Otherwise it sends the cause again, so that each ends the job when it next listens. */
#ifndef MINDCC_EXCHANGE_MPI_H
#define MINDCC_EXCHANGE_MPI_H

#include "system.h"

#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef MC_POSIX
#include <sched.h>
#endif

#include "exchange.h"
#include "watch.h"

enum { MC_GREETING_TAG = 28003, MC_TENSOR_TAG = 28004, MC_GREETING_BYTES = 96 };
enum { MC_GRACE_SECONDS = 3 }; /* to fail as well, or to save what can be saved */
#define MC_NOTICE "fault: "

typedef struct mc_ticket {
  MPI_Request told, heard, moved;
  MPI_Comm group;
  int previous;
  struct mc_ticket *earlier; /* among those under way */
  char own[MC_GREETING_BYTES], other[MC_GREETING_BYTES];
} mc_ticket;

MC_STATIC_ASSERT(a_ticket_fits_its_memory, sizeof(mc_ticket) <= MC_TICKET_BYTES);

static mc_ticket *mc_under_way;
static mc_watch mc_run_watch;
static bool mc_has_failed_alone;

static inline int mc_own_rank(void) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/* With 0, it only lets other processes run. */
static inline void mc_rest(int milliseconds) {
#ifdef MC_POSIX
  if (milliseconds)
    nanosleep(&(struct timespec){.tv_nsec = 1000000L * milliseconds}, NULL);
  else
    sched_yield();
#else
  Sleep(milliseconds);
#endif
}

static inline void mc_end_job(const char *format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  fprintf(stderr, "Rank %d: %s\n", mc_own_rank(), message);
  fflush(NULL);
  mc_rest(200); /* or the launcher may drop the message */
  MPI_Abort(MPI_COMM_WORLD, 1);
  abort();
}

static inline void mc_require_in_step(void) {
  if (mc_has_failed_alone) mc_end_job("The job ends, since this rank has failed, and not all others in the same way.");
}

static inline void mc_begin_run(const mc_watch *watch) {
  mc_require_in_step();
  mc_run_watch = *watch;
}

static inline double mc_patience_seconds(void) {
  const char *given = getenv("MINDCC_MPI_TIMEOUT");
  return given && atof(given) > 0 ? atof(given) : 1800;
}

/* MPI_Wait would spin for ever. This sleeps once the wait is long, and gives up in the end. */
static inline void mc_await_request(MPI_Request *request, const char *during) {
  const double start = mc_now();
  for (int is_done; MPI_Test(request, &is_done, MPI_STATUS_IGNORE), !is_done;) {
    const double waited = mc_now() - start;
    if (waited > 1e-4) mc_rest(waited > 0.5);
    if (waited > MC_GRACE_SECONDS && mc_run_watch.is_cancelled && mc_run_watch.is_cancelled(mc_run_watch.context))
      mc_end_job("The run was cancelled while it waited at the %s.", during);
    if (waited > 0.5 && waited > mc_patience_seconds())
      mc_end_job("No answer in %.0f seconds at the %s. Do all ranks run the same steps? "
                 "To wait longer, set MINDCC_MPI_TIMEOUT.", waited, during);
  }
}

static inline bool mc_ends_by(MPI_Request *request, double deadline) {
  for (int is_done; MPI_Test(request, &is_done, MPI_STATUS_IGNORE), !is_done; mc_rest(1))
    if (mc_now() > deadline) return false;
  return true;
}

static inline void mc_greet(mc_ticket *ticket, int previous, int next) {
  ticket->previous = previous;
  MPI_Isend(ticket->own, MC_GREETING_BYTES, MPI_BYTE, next, MC_GREETING_TAG, MPI_COMM_WORLD, &ticket->told);
  MPI_Irecv(ticket->other, MC_GREETING_BYTES, MPI_BYTE, previous, MC_GREETING_TAG, MPI_COMM_WORLD, &ticket->heard);
}

static inline void mc_check_greeting(mc_ticket *ticket) {
  mc_await_request(&ticket->heard, ticket->own);
  if (!strncmp(ticket->other, MC_NOTICE, strlen(MC_NOTICE))) {
    for (int waited = 0; waited < 10 * MC_GRACE_SECONDS; waited++) mc_rest(100);
    mc_end_job("The job ends, since rank %d has had a %.*s", ticket->previous, (int)MC_GREETING_BYTES, ticket->other);
  }
  if (ticket->previous != MPI_PROC_NULL && memcmp(ticket->own, ticket->other, MC_GREETING_BYTES))
    mc_end_job("The ranks are out of step: this one is at the %s, but rank %d is at the %.*s. "
               "All must run the same graph on the same number of batches.",
               ticket->own, ticket->previous, (int)MC_GREETING_BYTES, ticket->other);
  mc_await_request(&ticket->told, ticket->own);
}

/* This rank's place in the group. */
static inline int mc_position(const mc_exchange *what, int job_size) {
  int position = -1;
  for (int i = 0, rank = mc_own_rank(); i < what->members; i++) {
    if (what->ranks[i] >= job_size)
      mc_end_job("The model needs rank %d, but mpiexec started only %d.", what->ranks[i], job_size);
    if (what->ranks[i] == rank) position = i;
  }
  if (position < 0 || (what->kind == MC_SEND && position) || (what->kind == MC_RECEIVE && !position))
    mc_end_job("The model was built for other ranks: this one has no part in its %s.", what->description);
  return position;
}

/* A part of the job gets a communicator for this one exchange, so that a model keeps nothing between runs. */
static inline void mc_join_group(const mc_exchange *what, int job_size, mc_ticket *ticket) {
  bool is_whole_job = what->members == job_size;
  for (int i = 0; i < what->members; i++) is_whole_job &= what->ranks[i] == i;
  if (is_whole_job) return;
  mc_check_greeting(ticket);
  MPI_Group job, part;
  MPI_Comm_group(MPI_COMM_WORLD, &job);
  MPI_Group_incl(job, what->members, what->ranks, &part);
  MPI_Comm_create_group(MPI_COMM_WORLD, part, MC_TENSOR_TAG, &ticket->group);
  MPI_Group_free(&part);
  MPI_Group_free(&job);
}

/* `x` must not change, nor `y` be used, until the exchange is finished. */
static inline void mc_start_exchange(const mc_exchange *what, const void *x, void *y, mc_ticket *ticket) {
  const MPI_Datatype types[] = {MPI_BYTE, MPI_FLOAT, MPI_DOUBLE, MPI_INT32_T, MPI_INT64_T, MPI_UINT64_T};
  const MPI_Op combiners[] = {MPI_SUM, MPI_MAX, MPI_MIN};
  const MPI_Datatype type = types[what->element];
  const int count = (int)what->count * (what->element == MC_OF_BYTES ? what->element_bytes : 1);
  int job_size;
  MPI_Comm_size(MPI_COMM_WORLD, &job_size);
  const int position = mc_position(what, job_size);
  const int previous = what->ranks[(position + what->members - 1) % what->members];
  const int next = what->ranks[(position + 1) % what->members];

  const MPI_Request none = MPI_REQUEST_NULL;
  *ticket = (mc_ticket){none, none, none, MPI_COMM_WORLD, .previous = MPI_PROC_NULL, .earlier = mc_under_way};
  mc_under_way = ticket;
  if (what->kind == MC_OWN_POSITION) {
    *(int64_t *)y = position;
    return;
  }
  snprintf(ticket->own, MC_GREETING_BYTES, "%s[%lld]", what->description, (long long)what->count);
  mc_greet(ticket, what->kind == MC_SEND ? MPI_PROC_NULL : previous, what->kind == MC_RECEIVE ? MPI_PROC_NULL : next);
  if (what->kind != MC_SEND && what->kind != MC_RECEIVE) mc_join_group(what, job_size, ticket);

  const MPI_Comm group = ticket->group;
  MPI_Request *moved = &ticket->moved;
  switch (what->kind) {
    case MC_ALL_REDUCE: MPI_Iallreduce(x, y, count, type, combiners[what->combiner], group, moved); break;
    case MC_ALL_GATHER: MPI_Iallgather(x, count, type, y, count, type, group, moved); break;
    case MC_REDUCE_SCATTER: MPI_Ireduce_scatter_block(x, y, count, type, MPI_SUM, group, moved); break;
    case MC_BROADCAST_FROM:
      if (position == what->root && count) memcpy(y, x, (size_t)count);
      MPI_Ibcast(y, count, type, what->root, group, moved);
      break;
    case MC_SEND: MPI_Isend(x, count, type, next, MC_TENSOR_TAG, group, moved); break;
    case MC_RECEIVE: MPI_Irecv(y, count, type, previous, MC_TENSOR_TAG, group, moved); break;
    case MC_OWN_POSITION: break;
  }
}

/* MPI moves data only while it is being called. Any call advances all exchanges. */
static inline void mc_advance_exchanges(void) {
  int is_there;
  MPI_Iprobe(MPI_ANY_SOURCE, MC_GREETING_TAG - 1, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
}

static inline void mc_finish_exchange(mc_ticket *ticket) {
  mc_check_greeting(ticket);
  mc_await_request(&ticket->moved, ticket->own);
  if (ticket->group != MPI_COMM_WORLD) MPI_Comm_free(&ticket->group);
  mc_ticket **link = &mc_under_way;
  while (*link != ticket) link = &(*link)->earlier;
  *link = ticket->earlier;
}

/* `notice` must last. */
static inline void mc_notify(const char *notice, int count, const int *partners) {
  for (int i = 0; i < count; i++) {
    MPI_Request told;
    if (partners[i] == mc_own_rank()) continue;
    MPI_Isend(notice, MC_GREETING_BYTES, MPI_BYTE, partners[i], MC_GREETING_TAG, MPI_COMM_WORLD, &told);
    MPI_Request_free(&told);
  }
}

/* Whether all partners have started the same exchanges, which it finishes, and have then sent the same notice. */
static inline bool mc_have_failed_alike(const char *notice, int count, const int *partners) {
  static char heard[MC_GREETING_BYTES];
  const double deadline = mc_now() + MC_GRACE_SECONDS;
  for (mc_ticket *ticket; (ticket = mc_under_way); mc_finish_exchange(ticket)) {
    if (!mc_ends_by(&ticket->heard, deadline)) return false;
    if (ticket->previous != MPI_PROC_NULL && memcmp(ticket->own, ticket->other, MC_GREETING_BYTES)) return false;
    if (!mc_ends_by(&ticket->moved, deadline)) return false;
  }
  for (int i = 0; i < count; i++) {
    MPI_Request hearing;
    if (partners[i] == mc_own_rank()) continue;
    MPI_Irecv(heard, MC_GREETING_BYTES, MPI_BYTE, partners[i], MC_GREETING_TAG, MPI_COMM_WORLD, &hearing);
    if (!mc_ends_by(&hearing, deadline) || memcmp(heard, notice, MC_GREETING_BYTES)) return false;
  }
  return true;
}

/* For a run that has left its schedule early. The caller gets its status in any case, and a moment to act on it. */
static inline void mc_give_up_run(const char *cause, int count, const int *partners) {
  static char notice[MC_GREETING_BYTES];
  memset(notice, 0, sizeof notice);
  snprintf(notice, sizeof notice, MC_NOTICE "%.*s", (int)(sizeof notice - sizeof MC_NOTICE), cause);
  mc_notify(notice, count, partners);
  if (mc_have_failed_alike(notice, count, partners)) return;
  fprintf(stderr, "Rank %d: %s\n", mc_own_rank(), cause);
  mc_notify(notice, count, partners);
  mc_has_failed_alone = true;
}

static inline void mc_leave_job(void) {
  int has_left;
  MPI_Finalized(&has_left);
  if (has_left) return;
  mc_require_in_step();
  MPI_Finalize();
}

/* Unless the application has done so. */
static inline void mc_join_job(void) {
  int has_joined, level;
  MPI_Initialized(&has_joined);
  if (has_joined) return;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
  atexit(mc_leave_job);
}

/* So that a partner that goes on with another step fails, rather than waits. */
static inline void mc_take_leave(int count, const int *partners) {
  mc_ticket ticket = {.own = "end of its work"};
  int has_left, job_size;
  MPI_Finalized(&has_left);
  if (has_left) return;
  mc_begin_run(&(mc_watch){0});
  MPI_Comm_size(MPI_COMM_WORLD, &job_size);
  for (int i = 0; i < count && partners[i] < job_size; i++) {
    if (partners[i] == mc_own_rank()) continue;
    mc_greet(&ticket, partners[i], partners[i]);
    mc_check_greeting(&ticket);
  }
}

#endif
