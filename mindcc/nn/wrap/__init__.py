"""Cells that wrap a network: with a loss (`losses`), in pieces (`batches`), `gradients`, and whole `steps`.

None of them renames a parameter.
"""

from mindcc._absent import refuse_absent

refuse_absent(__name__)
