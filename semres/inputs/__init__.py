"""Readers of the files that users have: tables, arrays, trees, images and texts."""
