"""The bound on every model: attempts to break it, and its law as the noise floor falls."""
