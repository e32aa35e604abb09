"""Adapters for torch and for pretrained models."""
