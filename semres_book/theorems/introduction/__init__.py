"""Two tasks and a resolution: the first paper's §2 and Figure 1."""
