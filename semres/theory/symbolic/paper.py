"""The results of *Bound by Semanticity* as printed, to compare derivations with."""

import sympy as sp

from semres.theory.symbolic.rules import b, j, k, mean_b, n, noise, var_b

_half = sp.Rational(1, 2)

EQ_3 = _half + mean_b - mean_b**2 - var_b
EQ_4 = 1 - mean_b / 2
EQ_5 = _half + (1 - noise) / (1 + noise) * (mean_b - (mean_b**2 + var_b))
EQ_6 = (2 - (1 - noise) * mean_b) / (2 + 2 * noise)
EQ_7 = 1 / n + sp.Sum(((1 - b) ** (n - k) - (1 - b) ** n) / k, (k, 1, n - 1))
EQ_8 = (1 - (1 - b) ** n) / (n * b)
EQ_9_S = _half + b - (3 * _half - sp.log(2)) * b**2
EQ_9_I = 1 - (1 - sp.log(2)) * b
LEMMA_2_LEFT = sp.Sum(sp.binomial(n, j) * b**j * (1 - b) ** (n - j) / j, (j, 1, n))
LEMMA_2_RIGHT = sp.Sum(((1 - b) ** (n - j) - (1 - b) ** n) / j, (j, 1, n))
LARGE_N = 1 / b  # §3: p_I ≈ 1/(bn)
