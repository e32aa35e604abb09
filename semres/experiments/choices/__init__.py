"""One design for the language and vision-language tasks: trials, a subject, a trial table."""
