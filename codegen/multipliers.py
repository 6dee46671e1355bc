"""The microkernels of the blocked product: what each multiplies, in which tiles, and at what cost.

All take their weights as panels of 32-bit words, [steps, width]. A word holds a column's weights at successive depths.
"""

from dataclasses import dataclass, replace

import numpy as np

WORD_BYTES = 4


@dataclass(frozen=True)
class Multiplier:
    function: str  # in C: it adds the products of two vectors of words or, with `tile_rows`, of whole tiles
    operand_type: str  # by name, since a model from the cache needs the targets but no bfloat16
    put: str = ""  # the C function that stores floats as operands
    cost: float = 1  # its time, over that of float32 multiply-adds
    header: str = ""
    tile_rows: int = 0  # of a matrix unit, which also takes so many words of depth at once
    is_square: bool = False  # it takes two rows and two columns, each of two words
    row_pieces: int = 1  # operands that add up to one float of the left side
    weight_pieces: int = 1

    @property
    def operand(self) -> np.dtype:
        return np.dtype(self.operand_type)

    @property
    def per_word(self) -> int:
        return WORD_BYTES // self.operand.itemsize

    @property
    def granule(self) -> int:
        """The depth is filled up to a multiple of this."""
        return self.per_word * (self.tile_rows or 1 + self.is_square)

    def padded(self, depth: int) -> int:
        return -(-depth // self.granule) * self.granule


FLOATS = Multiplier("vaccumulate", "float32", "vstore_part")
LEVELS = Multiplier("vdot", "uint8")
HALVES = Multiplier("vdot_halves", "bfloat16", "mc_put_halves", cost=0.5, header="matrix.h")

SQUARE_LEVELS = Multiplier("vsquare_levels", "uint8", header="arm_squares.h", is_square=True)
SQUARE_HALVES = replace(HALVES, function="vsquare_halves", put="vstore_bf16", header="arm_squares.h", is_square=True)

# The costs were measured with single products on Sapphire Rapids.
TILED_LEVELS = Multiplier("mc_tiles_of_levels", "uint8", header="matrix.h", tile_rows=16)
TILED_HALVES = replace(HALVES, function="mc_tiles_of_halves", cost=0.17, tile_rows=16)
TILED_PIECES = replace(TILED_HALVES, put="mc_put_pieces", cost=0.37, row_pieces=3)
TILED_FLOATS = replace(TILED_PIECES, cost=0.72, weight_pieces=3)
TILED = (TILED_LEVELS, TILED_HALVES, TILED_PIECES, TILED_FLOATS)
