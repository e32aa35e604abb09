"""The chapters on the theory."""
