"""The year tasks on one family of language models, from small to large."""
