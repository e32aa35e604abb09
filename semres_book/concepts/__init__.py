"""The image sets and networks that the chapters on the second paper share."""
