"""What the language and vision-language chapters share.

`session` puts trials to a subject and returns a table with a row for each option. `analysis`
scores that table, `fits` finds a resolution in it, and `evidence` turns it into claims' numbers.
"""
