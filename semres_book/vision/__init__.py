"""The chapters on vision-language models. Their prompts and images are made in the notebooks."""
