"""What the chapters on vision-language models share."""
