"""Many networks that learn the same images, and differ in description length."""
