years-falls:
  paper: 1
  where: §5, A.8.3, Figure 5b
  says: A language model's accuracy falls as the probe moves away from both years.
  chapter: llm_years
  criterion: Every model that beats chance over all its trials is more accurate near a birth than far from both.
  rules: &every_model {reproduced: least_low > 0, not reproduced: least_high < 0}
  set_after_results: true
  expected: reproduced with stand-ins
  plain: Two small models choose the closer birth more often when the year asked about is near one.
  caveat: One of the two is barely above chance, and most of its fall comes from years that repeat a birth exactly.

years-shape:
  paper: 1
  where: §5, Figure 5b
  says: A language model's decision curves are those of an exponential kernel with a noise floor.
  chapter: llm_years
  criterion: >-
    For every model that beats chance over all its trials, the fitted kernel misses under 10% of the
    variance of the curves that repeats between centres. The paper gives no tolerance; this one is ours.
  rules: {reproduced: greatest_high < 0.1, not reproduced: greatest_low > 0.1}
  set_after_results: true
  expected: inconclusive
  plain: The small models' curves depart clearly from this shape, which says little about the paper's larger ones.
  caveat: The paper compares its curves with the kernel's by eye, and claims only that they are similar.

years-scale:
  paper: 1
  where: Figure 5b
  says: The three language models have a resolution of about 70 to 80 years.
  chapter: llm_years
  criterion: >-
    For each of those models that ran and beats chance, the interval of $1/\mu$ or of
    $\ln(1/\Delta)/\mu$ lies within 15 years of 75.
  rules:
    not run: asked == 0
    reproduced: greatest_high <= 15
    not reproduced: greatest_low > 15
  expected: not run
  plain: This figure belongs to the paper's three models, which the book has not run.
  caveat: The paper does not define its resolution, and either length means little if the kernel fits badly.

capacity:
  paper: 1
  where: A.8.3, Figure 11
  says: Among $n$ years, identification is better than similarity.
  chapter: llm_capacity
  criterion: The difference, averaged over $n$, is positive for every model that beats chance on both tasks pooled.
  rules: *every_model
  set_after_results: true
  expected: reproduced with stand-ins
  plain: The one small model that can do the task finds an exact year more easily than the nearest one.
  caveat: An exact year can be found by matching digits, so this need not show a resolution in time.

capacity-similarity:
  paper: 1
  where: A.8.3, Figure 11
  says: Among $n$ years, similarity stays above the $1/n$ of chance.
  chapter: llm_capacity
  criterion: Its lead over chance, averaged over $n$, is positive for every model that beats chance at identification.
  rules: *every_model
  set_after_results: true
  expected: reproduced with stand-ins
  plain: The one small model that can do the task finds the nearest year more often than guessing would, even in long lists.
  caveat: It rests on one small model, and is an average over lists of many lengths.

capacity-ceiling:
  paper: 1
  where: A.8.3, Figure 11
  says: The three language models' similarity accuracy is never greater than 0.7.
  chapter: llm_capacity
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
  says: Gemma has a narrower resolution for years than Qwen.
  chapter: llm_capacity
  criterion: &ball_mass Both beat chance at identification, and the intervals of $b$, fitted to it, are apart in that order.
  rules: &ordered
    not run: not both
    reproduced: narrower_high < wider_low
    not reproduced: narrower_low > wider_high
  expected: not run
  plain: &needs_both This compares two of the paper's models, which the book has not run.
  caveat: &noise_as_width Eq. 8 takes noise for a wider resolution, so the order must also hold with a floor in the fit.

space:
  paper: 1
  where: §5, A.8.4, Figures 5c and 12
  says: A vision-language model finds the nearest shape only within a limited distance.
  chapter: vlm_space
  criterion: Every model that beats chance over all its trials is more accurate near a shape than far from all of them.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: Our one small model does no better than guessing, so it has no resolution to measure.
  caveat: Far from every shape, two are often almost equally near, so a fall need not come from a noise floor.

space-core:
  paper: 1
  where: A.8.4, Figure 5c
  says: Gemma has a tighter high-confidence core around each shape than Qwen.
  chapter: vlm_space
  criterion: >-
    Both beat chance, and a logistic curve of accuracy against distance falls to 90% nearer the
    shape for Gemma, with the intervals apart.
  rules: *ordered
  expected: not run
  plain: *needs_both
  caveat: The paper judges this from its maps by eye. We read "tighter" as smaller; it could also mean sharper-edged.

colour-capacity:
  paper: 1
  where: A.8.4, Figures 13 and 14a
  says: Identification of a colour falls with $n$ as Theorem 3 says.
  chapter: vlm_colour
  criterion: For every model that beats chance at identification, Eq. 8 fits accuracy against $n$ better than a constant does.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: Our one small model does no better than guessing, so there is no fall to compare with the theorem.
  caveat: Beating a constant is a weak test. Other accounts also make accuracy fall with the number of colours.

colour-models:
  paper: 1
  where: A.8.4, Figure 14a
  says: Qwen has a narrower resolution for colour than Gemma.
  chapter: vlm_colour
  criterion: *ball_mass
  rules: *ordered
  expected: not run
  plain: *needs_both
  caveat: *noise_as_width

colour-kernel:
  paper: 1
  where: A.8.4, Figure 14b
  says: The scores of wrong colours fall with hue distance.
  chapter: vlm_colour
  criterion: >-
    For every model that beats chance on both tasks pooled, wrong options within 0.15 of the probe's
    hue get more probability than farther ones.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: Our one small model does no better than guessing, so its errors say nothing about colour.
  caveat: &shares The paper plots logits. We use shares of the probability, which also depend on the other options.

colour-step:
  paper: 1
  where: A.8.4, Figure 14b
  says: Gemma's scores of wrong colours have a step-like shape.
  chapter: vlm_colour
  criterion: Gemma beats chance, and a step explains more of those scores than an exponential does, each with its own width and floor.
  rules:
    not run: asked == 0
    reproduced: least_low > 0
    not reproduced: least_high < 0
  expected: not run
  plain: This describes the paper's Gemma, which the book has not run.
  caveat: *shares

colour-graded:
  paper: 1
  where: A.8.4, Figure 14b
  says: Qwen's scores of wrong colours decrease continuously with distance.
  chapter: vlm_colour
  criterion: Qwen beats chance, and an exponential explains more of those scores than a step does, each with its own width and floor.
  rules:
    not run: asked == 0
    reproduced: greatest_high < 0
    not reproduced: greatest_low > 0
  expected: not run
  plain: This describes the paper's Qwen, which the book has not run.
  caveat: *shares
