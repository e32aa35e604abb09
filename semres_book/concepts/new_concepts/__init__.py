"""How a frozen network meets new concepts, broad and narrow (§3.2 and §3.3 of the second paper)."""
