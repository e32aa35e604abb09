"""Description length against visual complexity (Figure 4 of the second paper)."""
