"""The derivations, in SymPy, one step to a function so that a chapter can show each.

`rules` holds the only inputs: Luce's rule and the kernels. `paper` holds the formulas as printed,
and is used only at the end, by `compare.agree`. No derivation imports it.
"""
