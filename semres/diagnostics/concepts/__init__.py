"""`semres concepts`: visual complexity, RoA and description length for a folder of classes."""
