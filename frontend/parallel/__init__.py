"""Communication among ranks: the job and its `groups`, `exchanging` values in turn, and the `primitives` of `ops`."""
