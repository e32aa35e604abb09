"""The entropy of each concept in each image set (Figure 3 of the second paper)."""
