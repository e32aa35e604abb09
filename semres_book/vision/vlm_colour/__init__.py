"""A vision-language model among many colours (A.8.4, Figures 13 and 14)."""
