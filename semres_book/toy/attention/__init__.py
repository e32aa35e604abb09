"""Attention trained on both tasks: when the tradeoff holds, and when a network escapes it."""
