"""Fourier transforms of doubles, the inverse of the normal distribution, and greedy decoding."""

from typing import List

import numpy as np
import tensorflow as tf
from case import Graph, case
from hints import Tensor

NEW = "2.22.0"


@case(NEW, ["1.15.5"])
def signals_real_fft(g: Graph) -> List[Tensor]:
    real = g.noise(2, 4, 5, 7, dtype=np.float64)
    spectrum = g.feed(g.values(2, 4, 5, 4) + 1j * g.values(2, 4, 5, 4), np.complex128)
    results = []
    for suffix, lengths in [("", [7]), ("", [4]), ("", [1]), ("2D", [4, 6]), ("3D", [3, 5, 5])]:
        results.append(getattr(g, "RFFT" + suffix)(input=real, fft_length=lengths, Tcomplex=tf.complex128))
        results.append(getattr(g, "IRFFT" + suffix)(input=spectrum, fft_length=lengths, Treal=tf.float64))
    return results


@case(NEW, ["1.15.5"])
def signals_inverse_normal(g: Graph) -> List[Tensor]:
    values = [-2, -1, -0.9999999, -0.3, 0, 1e-30, 1e-6, 0.02, 0.5, 0.7, 0.999, 0.9999999, 1, 1.5, np.inf, np.nan]
    return [op(x=g.feed(values, dtype)) for op in (g.Erfinv, g.Ndtri) for dtype in (np.float32, np.float64)]


@case(NEW, ["2.4.4", "1.15.5"])
def signals_greedy_blank(g: Graph) -> List[Tensor]:
    scores, lengths = g.feed(g.random.randint(0, 3, [9, 3, 4]), np.float32), g.feed([9, 4, 0], np.int32)
    return [
        t
        for blank, merge in [(0, True), (2, False), (-3, True)]
        for t in g.CTCGreedyDecoder(inputs=scores, sequence_length=lengths, blank_index=blank, merge_repeated=merge)
    ]
