capacity:
  paper: 1
  where: A.8.3, Figure 11
  says: Among $n$ years, identification is better than similarity, as for a model with a narrow resolution.
  shown_in: more-than-matching-digits
  criterion: >-
    The difference, averaged over $n$, is positive for every model that beats chance on both tasks pooled.
    Matching digits gives that too, so the model must also find the nearest year better than that would.
  rules: &every_model {reproduced: least_low > 0, not reproduced: least_high < 0}
  set_after_results: true
  expected: inconclusive
  plain: Small models that can do the task find an exact year more easily than the nearest one, but for two of the three, matching digits is not ruled out.
  caveat: >-
    The exact year may still be found by matching digits alone, so this need not show one kernel for both tasks.
    Only flan-t5-large is shown to lead digits, and by little.

capacity-similarity:
  paper: 1
  where: A.8.3, Figure 11
  says: >-
    As $n$ grows, similarity falls more slowly than the $1/n$ of chance.
  shown_in: more-than-matching-digits
  criterion: >-
    Its lead over chance, averaged over $n$, is positive for every model that beats chance at
    identification. As a multiple of chance, accuracy must also be higher in the longer lists. And
    it must be higher than matching digits would make it.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: Small models that can do the task find the nearest year more often than guessing would, even in long lists, but for two of the three, matching digits is not ruled out.
  caveat: >-
    Matching digits could give most of flan-t5-large's lead over chance, and all of the smaller models'. The lead is an
    average over lists of up to 32 people.

capacity-ceiling:
  paper: 1
  where: A.8.3, Figure 11
  says: The paper's three language models' similarity accuracy is never greater than 0.7.
  shown_in: figure_11
  criterion: For each of those models that ran and beats chance at identification, the interval at every $n$ ends at or below 0.7.
  rules:
    not run: asked == 0
    reproduced: greatest_high <= 0.7
    not reproduced: greatest_low > 0.7
  expected: not run
  plain: This ceiling belongs to the paper's three models, which the book has not run.
  caveat: The paper reports it as an observation. Its theory allows more, so another model may pass it.

capacity-models:
  paper: 1
  where: A.8.3, Figure 11
  says: >-
    Gemma appears to have a narrower resolution for years than Qwen, which the paper calls a
    conjecture.
  shown_in: against-chance-and-theorem-3
  criterion: Both beat chance at identification, and the intervals of $b$, fitted to it, are apart in that order.
  rules:
    not run: not both
    reproduced: narrower_high < wider_low
    not reproduced: narrower_low > wider_high
  expected: not run
  plain: This compares two of the paper's models, which the book has not run.
  caveat: Eq. 8 takes noise for a wider resolution, so the order must also hold with a floor in the fit.

sizes-scores:
  paper: book
  says: Size raises generalization and identification together.
  shown_in: more-than-matching-digits
  criterion: >-
    Among $n$ years, averaged over $n$, the largest model is more accurate at each task than the
    smallest that beats chance, by the 95% interval, and also when only the likeliest answers count. Better matching
    of digits gives that too, so its lead over digits must also be greater.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: The largest of three sizes of flan-t5 finds both an exact year and the nearest one more often than the smallest, but better matching of digits is not ruled out.
  caveat: These are three sizes of one family. Larger models also follow the question better, which is no change of resolution.
