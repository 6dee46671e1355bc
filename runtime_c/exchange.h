/* What a kernel says in order to exchange a tensor with other ranks. exchange_mpi.h carries it out. */
#ifndef MINDCC_EXCHANGE_H
#define MINDCC_EXCHANGE_H

#include "base.h"

typedef struct {
  enum {
    MC_ALL_REDUCE, MC_ALL_GATHER, MC_REDUCE_SCATTER, MC_BROADCAST_FROM, MC_SEND, MC_RECEIVE, MC_OWN_POSITION
  } kind;
  enum { MC_OF_BYTES, MC_OF_FLOAT32, MC_OF_FLOAT64, MC_OF_INT32, MC_OF_INT64, MC_OF_UINT64 } element;
  enum { MC_BY_ADD, MC_BY_MAXIMUM, MC_BY_MINIMUM } combiner;
  int root; /* a position among the members */
  int members;
  const int *ranks;
  int64_t count; /* the elements of one rank's share */
  int element_bytes;
  const char *description; /* equal for partners */
} mc_exchange;

/* The memory, aligned for any type, that an exchange keeps from its start to its finish. */
enum { MC_TICKET_BYTES = 320 };

#endif
