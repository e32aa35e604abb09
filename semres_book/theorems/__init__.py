"""What the chapters on the theorems share: their simulation, evidence and figures."""
