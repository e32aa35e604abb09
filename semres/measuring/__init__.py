"""`semres.measure`: where a representation lies on the tradeoff. Start at `api`.

read      `options` checks the request; `reading` loads the truth and the model's `layers`
align     `alignment` matches the model's rows to the truth's, and `groups` to their batches
analyse   `analysis` runs `main_pass`, `references`, `thresholds`, `uncertainty`, `resolution`,
          `limits` and `pitfalls` on the `samples` and `similarities`, and fills in `results`
report    `measurement` gives a table, `differences` and JSON; `summary` the text, which opens with
          the `findings`; and `report` the page, with its `figures` and `comparison_figures`
"""
