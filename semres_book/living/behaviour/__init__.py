"""The `behaviour` chapter: kernels fitted to real choices, and ratings by people and models."""
