"""A language model's resolution in years (A.8.3, Figure 5b)."""
