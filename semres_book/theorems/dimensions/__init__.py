"""A.7: linear decay on tori of several dimensions."""
