"""Language and vision-language models as subjects, who give each option a probability."""
