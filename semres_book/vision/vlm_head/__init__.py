"""An attention head on a frozen vision encoder, as a subject that can do the visual tasks."""
