"""The similarity function inside pretrained models, layer by layer, against untrained weights."""
