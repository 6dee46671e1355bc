"""What the code generator hands on: the C of one graph, before it is wrapped in an interface and split into files."""

from collections.abc import Mapping
from dataclasses import dataclass

from mindcc.codegen.targets import Target
from mindcc.ir.dims import Symbol
from mindcc.ir.dtypes import Array


@dataclass(frozen=True)
class Options:
    name: str  # a C identifier, with which every external name starts
    target: Target
    max_threads: int
    profile: bool = False
    borrows_state: bool = False  # the caller owns each state tensor, and lends the model a table of their addresses
    shares_weights: bool = False  # likewise for each large weight, which other builds may use too
    module_binary: str = ""  # for a JavaScript module: the name of its .wasm file


@dataclass(frozen=True)
class Function:
    """One kernel. `source` needs the target's vector header, kernel.h, `headers` and `prototype` before it."""

    name: str
    prototype: str  # without the semicolon
    source: str
    headers: tuple[str, ...]
    target: Target  # one of the instruction sets


@dataclass(frozen=True)
class Step:
    """One call of a kernel. Counts are at the upper bounds of all sizes."""

    kind: str
    function: str
    layers: tuple[str, ...]  # the user's names: untrusted text
    result: str  # the types that it writes
    tasks: int
    is_shared: bool  # among the threads
    flops: int
    bytes: int
    after: tuple[int, ...]  # the steps whose results it reads


@dataclass(frozen=True)
class Allocation:
    """A range of the arena, in use from one step to another, both included."""

    offset: int
    bytes: int
    first: int
    last: int


@dataclass(frozen=True)
class Program:
    """`schedule` is C that follows pool.h, scalar.h and the prototypes. It defines

        typedef struct {
          const unsigned char *weights;   /* aligned for any element */
          unsigned char *arena, *state;   /* aligned to ALIGNMENT */
          void *const *borrowed;          /* with Options.borrows_state only */
          const void *const *shared;      /* with Options.shares_weights only */
          const void *inputs[...];        /* dense, in the graph's order */
          void *outputs[...];
          int64_t sizes[...];             /* in the order of `sizes` */
          int32_t status;                 /* 0, or the number of the run's fault, counted from 1 */
          mc_watch watch;
          double *seconds;                /* with Options.profile only: step i adds its time to seconds[i] */
        } frame;
        static void run_schedule(void *frame, mc_worker *worker);

    The caller fills in the sizes that the inputs' shapes mention, which come first; the run fills in the others.
    With several instruction sets, each has a routine like `run_schedule`; `steps` and `allocations` are the first's.
    """

    functions: tuple[Function, ...]
    schedule: str
    routines: Mapping[str, Target]
    sizes: tuple[Symbol, ...]
    weights: tuple[tuple[int, Array], ...]  # (offset, array), by rising offset; each is stored dense and row-major
    weight_bytes: int
    shared: tuple[Array, ...]  # the weights that are not among those
    arena_bytes: int
    state_bytes: int
    initial_bytes: int  # the first so many bytes of the weights are those of the state at first; its others are zeros
    has_wide_indices: bool  # too wide for 32 bits
    steps: tuple[Step, ...]
    allocations: tuple[Allocation, ...]
