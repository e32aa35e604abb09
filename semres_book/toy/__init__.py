"""Small networks that are trained on the two tasks: the toy model, and an attention head."""
