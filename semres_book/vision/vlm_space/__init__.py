"""A vision-language model in space (A.8.4, Figures 5c and 12)."""
