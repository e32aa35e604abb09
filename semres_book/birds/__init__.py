"""The CNN experiment of §5 and A.8.2: photographs of species, and a tree as the truth."""
