"""Which parts of an image or a text each sample keeps."""

from dataclasses import dataclass
from itertools import count
from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shandy.core.arrays import Bools, Ints
from shandy.methods.lime.fit.design import Design, seeded
from shandy.models.masked_answers import mask_keys

DEFAULT_WIDTH = 0.25
FEWEST_BLOCKS = 4
MOST_GROUPS = 32


@dataclass(frozen=True)
class Masks:
    """``kept`` is samples by parts; ``blocks`` numbers each sample's Hadamard block."""

    kept: Bools
    blocks: Ints

    def design(self, n_samples: int) -> Design:
        """The first samples, as the surrogate sees them."""
        kept, blocks = self.kept[:n_samples], self.blocks[:n_samples]
        n_parts = kept.shape[1]
        # Errors come from how blocks differ. With too few, pairs stand in, and overstate them.
        groups = blocks if blocks[-1] + 1 >= FEWEST_BLOCKS else np.arange(n_samples) // 2
        cosine_distances = 1 - np.sqrt(kept.sum(axis=1) / max(n_parts, 1))
        return Design(
            matrix=kept,
            own=np.ones(n_parts),
            squared_distances=cosine_distances**2,
            blocks=np.unique(groups, return_inverse=True)[1] % MOST_GROUPS,
            default_width=DEFAULT_WIDTH,
            share_drawn=n_samples / 2**n_parts,
        )


@seeded
def draw_masks(n_parts: int, n_samples: int, seed: int, are_paired: bool = True) -> Masks:
    """The start of one seeded sequence of all subsets, in which none comes twice.

    Each mask is as random as a coin flip per part, but they come in Hadamard blocks, in which the
    parts are exactly uncorrelated. If they ``are_paired``, each is followed by its complement,
    which cancels the interactions of two parts out of every weight.
    """
    n_samples = min(n_samples, 2**n_parts)
    hadamard = _hadamard(n_parts, n_samples)
    random = np.random.default_rng(seed)
    drawn: dict[bytes, tuple[Bools, int]] = {}
    for number in count():
        columns = random.permutation(hadamard.shape[1])[:n_parts]
        block = hadamard[:, columns] ^ (random.random(n_parts) < 0.5)
        # A mask and its complement get the same key.
        for key, mask in zip(mask_keys(block ^ block[:, :1]), block, strict=True):
            drawn.setdefault(key, (mask, number))
        if (1 + are_paired) * len(drawn) >= n_samples:
            break
    halves, blocks = map(np.array, zip(*drawn.values(), strict=True))
    if not are_paired:
        return Masks(halves[:n_samples], blocks[:n_samples])
    kept = halves.repeat(2, axis=0)
    kept[1::2] = ~halves
    return Masks(kept[:n_samples], blocks.repeat(2)[:n_samples])


def _hadamard(least_order: int, most_rows: int) -> Bools:
    """Paley's matrix. Unlike Sylvester's, it spreads an interaction thinly over many parts."""
    prime = next(
        candidate
        for candidate in count(3, 4)
        if candidate + 1 >= least_order
        and all(candidate % factor for factor in range(3, isqrt(candidate) + 1, 2))
    )
    is_square = np.zeros(prime, dtype=bool)
    is_square[np.arange(1, prime) ** 2 % prime] = True
    shifts = sliding_window_view(np.tile(is_square, 2), prime)[: min(prime, most_rows)]
    return np.pad(shifts, ((1, 0), (1, 0)), constant_values=True)
