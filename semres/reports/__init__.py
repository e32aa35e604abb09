"""The tools for a user's own model, one to a folder, and the report frame that they share."""
