"""The theory against human data: working memory, colour judgments and image judgments."""
