"""`semres.measure`: where a representation lies on the tradeoff. Start at `api`.

read      `options` checks the request, and `reading` loads the model and the truth
align     `alignment` matches the model's rows to the truth's
analyse   `analysis` runs `main_pass`, `references`, `thresholds` and `uncertainty`,
          on the `samples` and `similarities`, and fills in the classes of `results`
report    `measurement` gives a table and JSON, `summary` the text, and `report` the page with
          its `figures`
"""
