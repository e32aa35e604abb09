"""Notebook execution, its cache, and the site."""
