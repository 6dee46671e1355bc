"""What a model's C functions return. A status is its position here, so new ones go at the end."""

STATUSES = {
    "OK": "Success.",
    "NULL": "A pointer is NULL.",
    "CLOSED": "The model has been closed.",
    "BAD_SIZE": "A size is outside the range for which the model was built.",
    "BAD_STATE": "The bytes are damaged, have the wrong length, or are not a state of this model.",
    "SMALL_MEMORY": "The memory is smaller than the model needs.",
    "BAD_OPTION": "The thread count is negative, or the weights are misaligned or given twice.",
    "BAD_CPU": "The model was built for instructions that this processor lacks.",
    "WEIGHTS_UNREADABLE": "The file of weights cannot be opened and mapped.",
    "WEIGHTS_DAMAGED": "The weights are damaged, or are not a file that mindcc wrote.",
    "WEIGHTS_OTHER_VERSION": "The weights are in another version of the format.",
    "WEIGHTS_OTHER_MODEL": "The weights belong to another model, or to a build with other options.",
    "CANCELLED": "The run was cancelled.",
}

GPU_STATUSES = {
    "NO_DRIVER": "No NVIDIA driver was found, or it is older than the CUDA runtime. Install or update it.",
    "NO_DEVICE": "The driver sees no GPU. Check nvidia-smi and $CUDA_VISIBLE_DEVICES.",
    "OLD_DEVICE": "The GPU is too old: compute capability 7.5 or later is needed.",
    "DEVICE_MEMORY": "The GPU has too little free memory. Free some, or use smaller sizes.",
    "WRONG_DEVICE": "A tensor is not on the model's GPU, or that GPU is not the thread's current one.",
    "CUDA": "A call of CUDA failed. The status is this one plus its cudaError_t.",
}

FAULT_STATUS = {"FAULT": "A run met an invalid value. Each cause has a status of its own, from this one on."}

# runtime_c/cuda_queue.h has the same numbers.
NUMBERS = {name: at for at, name in (*enumerate(STATUSES), *enumerate(GPU_STATUSES, 100))}
NUMBERS |= {"CUDA": 1000, "FAULT": 10_001}
