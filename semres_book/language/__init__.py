"""The chapters on language models, and what the vision-language chapters share with them.

`tasks` puts trials to a subject and returns a table with a row for each option. `analysis` scores
that table, `fits` finds a resolution in it, and `evidence` turns it into the numbers of a claim.
The prompts are in the notebooks.
"""
