"""The best scores that any kernel can reach above a noise floor."""
