"""A language model among many years (A.8.3, Figure 11)."""
