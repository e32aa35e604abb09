"""`semres.measure`: where a representation lies on the tradeoff. Start at `api`.

`analysis` takes each of the `layers`, less any `groups`, scores its `samples` beside their
`references`, adds the best match from `identification`, fits a `resolution`, and fills in the
`results`. `without_truth` does the part that needs no true distance. A `measurement` shows the
results as a table or JSON, as the text of `summary`, or as the page and figures of `report`.
"""
