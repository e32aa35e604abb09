"""One visual theme, and one function for each figure."""
