"""Ranks: the job and its `groups`, `places` in a training, `exchanging` values in turn, the `primitives` of `ops`."""
