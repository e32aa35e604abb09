"""Generalizing by similarity and by rule (§3.2 and §3.3 of the second paper)."""
