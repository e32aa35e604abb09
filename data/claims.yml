# The claims of the papers and the book, one to a row, and how each verdict is computed.
#
# paper      1, 2, or book for the book's own results. Those need no `where`, and readers see
#            "supported" for "reproduced" and "contradicted" for "not reproduced".
# chapter    the notebook that gives the numbers; a claim without a chapter is "not run"
# shown_in   where the chapter shows its numbers: a figure's key, a `:name:` or `(label)=`, a heading
#            in lower case with hyphens, or `verdict` if they are only in the list of verdicts
# main       only for the few findings that open the claims page and the home page: the finding in
#            one sentence, for a reader who knows none of the book's terms
# rules      tried in order: the first that holds gives the verdict, and none gives "inconclusive".
#            A name is a number from the chapter; x_low and x_high end the 95% interval of x.
#            `stand_ins` is true if a model or data set is not the paper's. It turns "reproduced"
#            into "reproduced with stand-ins". A verdict that changes in any of the evidence's
#            variants (a point dropped, another measure) becomes "inconclusive".
# criterion  the rules in words
# set_after_results  true if the criterion was written, or changed, after results had been seen
# power      the effect that the design would find, as a control shows. Without it, a failure with
#            stand-ins is "inconclusive".
# expected   the verdict of the recorded results. CI fails if the computed one differs.
# plain      the finding with no statistic or symbol. It opens the row while the verdict is `expected`.
# caveat     the main reason for caution
#
# Every claim with rules has a control in tests/controls/.

decision:
  paper: 1
  where: §2, Figure 1
  says: With a finite resolution, the choice between two items falls to chance far from both.
  chapter: introduction
  shown_in: figure_1
  criterion: >-
    Far from both items, the choice is within 0.01 of chance under each of the three limited
    kernels, and not under the unlimited one.
  rules: {reproduced: limited < 0.01 < unlimited, not reproduced: limited >= 0.01}
  set_after_results: true
  expected: reproduced
  plain: Far from both items, a model of finite resolution can only guess.
  caveat: A kernel that fades into a floor nears chance gradually, and is still above it at the edge of the figure.

theorem-1:
  paper: 1
  where: Theorem 1, Figure 2b
  says: For two items, $p_S = 1/2 + \langle b \rangle - \langle b^2 \rangle$ and $p_I = 1 - \langle b \rangle / 2$.
  chapter: theorem_1
  shown_in: simulation
  main: The first paper's formulas for the tradeoff follow from its assumptions, and a simulation agrees.
  <<: &derivation
    criterion: SymPy reaches the printed formulas, and a simulation that does not use them agrees.
    rules: {derived: same and simulated, not reproduced: not same}
    set_after_results: true
  expected: derived
  plain: The formulas for two items follow from the choice rule and the step kernel.
  caveat: Two steps, the absence of ties and a change of variables, are argued in prose.

best-resolution:
  paper: 1
  where: §3, Figure 2a
  says: Generalization is best when a ball covers half the space.
  chapter: theorem_1
  shown_in: figure_2b
  criterion: In a homogeneous space, the derived formula is highest at exactly 1/2.
  rules: {derived: best == 0.5, not reproduced: best != 0.5}
  set_after_results: true
  expected: derived
  plain: A step kernel generalizes best when it reaches half of the stimuli.
  caveat: This is for two items in a homogeneous space. More items need a narrower kernel.

theorem-2:
  paper: 1
  where: Theorem 2, Figure 2a
  says: Noise shrinks both scores towards chance, by Eqs. 5 and 6.
  chapter: theorem_2
  shown_in: simulation
  <<: *derivation
  expected: derived
  plain: A floor of noise shrinks both scores towards chance, just as the paper's formulas say.
  caveat: The floor must be the same for every distant pair.

theorem-3:
  paper: 1
  where: Theorem 3, Lemma 2, Figure 3a
  says: For $n$ items the scores are Eqs. 7 and 8.
  chapter: theorem_3
  shown_in: simulation
  <<: *derivation
  expected: derived
  plain: The formulas hold for every number of items.
  caveat: The absence of ties, the change of variables and the counting of rivals are argued in prose.

one-over-n:
  paper: 1
  where: §3, Figure 3b
  says: With many items, identification falls as $1/(bn)$.
  chapter: theorem_3
  shown_in: figure_3bc
  criterion: SymPy's limit of $n$ times the derived $p_I$ is the printed one.
  rules: {derived: same, not reproduced: not same}
  set_after_results: true
  expected: derived
  plain: With many items, doubling their number halves the chance of identifying one.
  caveat: The resolution is held fixed. A noise-free model that sharpens its kernel escapes the collapse.

more-items:
  paper: 1
  where: §3, Figure 3c
  says: With a narrow kernel, generalization is not monotonic in $n$.
  chapter: theorem_3
  shown_in: figure_3bc
  criterion: At the narrowest kernel drawn, Eq. 7 both rises and falls with $n$.
  rules: {reproduced: rises and falls, not reproduced: not rises}
  set_after_results: true
  expected: reproduced
  plain: Under a narrow kernel, adding items can make generalization better.
  caveat: The kernel has no noise, and a floor can remove the rise.

proposition-1:
  paper: 1
  where: Proposition 1
  says: Linear decay on a circle scores Eq. 9.
  chapter: proposition_1
  shown_in: simulation
  <<: *derivation
  expected: derived
  plain: The formulas for a kernel that fades linearly hold on the circle.
  caveat: They do not carry over to other spaces, even homogeneous ones.

any-model:
  paper: 1
  where: Abstract, read as the curve of Theorems 1 to 3
  says: >-
    Any model of finite resolution lies on a universal front, if that means the step kernel's curve.
  chapter: bound
  shown_in: frontiers
  criterion: At equal noise and $n$, no kernel passes the step kernel's best $p_S$ by more than 0.001.
  rules: {reproduced: gain <= 0.001, not reproduced: gain > 0.001}
  set_after_results: true
  expected: not reproduced
  plain: >-
    Graded kernels do better than the step kernel's curve, as the paper's own Proposition 1 shows.
  caveat: >-
    This is the abstract's strictest reading. The body of the paper claims less, and is right: the
    curve is universal across spaces, for one kernel. Read as a bound, the abstract holds for every
    model with a noise floor, as the book's own theorem shows.

one-front:
  paper: book
  says: No step, linear or exponential kernel passes the frontier that our search computes.
  chapter: bound
  shown_in: frontiers
  criterion: >-
    At equal noise and $n$, nothing that was tried passes the computed frontier by more than 0.001,
    which allows for the frontier's grid.
  rules: {reproduced: excess <= 0.001, not reproduced: excess > 0.001}
  set_after_results: true
  expected: reproduced
  plain: No kernel that was tried gets past the computed frontier.
  caveat: >-
    This checks our own search, and is no evidence for the paper. The frontier is not the paper's curve:
    it differs for each floor and number of items, and is proved only for two items.

every-model:
  paper: book
  says: >-
    Under Luce's rule, the scores of every model with noise floor $\Delta$ lie in one convex region,
    in any space.
  chapter: bound
  shown_in: attempts
  main: >-
    A model that chooses in proportion to similarity faces one limit, set only by the range of its
    similarities. At that limit, it can tell things apart better only by judging likeness worse.
  criterion: >-
    The chapter's proof, and no random model with uneven weights, ties or scrambled similarities
    passes the certified bound.
  rules: {derived: nearest >= 0, not reproduced: nearest < 0}
  set_after_results: true
  expected: derived
  plain: One limit holds for every model that chooses in proportion to similarity, and only its noise floor sets it.
  caveat: >-
    The steps about distributions are argued in prose. The region is tight only for two items, and
    says nothing if some similarity is 0.

slow-rate:
  paper: book
  says: The least error in generalization falls as $2 \ln 2 / \ln(1/\Delta)$.
  chapter: bound
  shown_in: law
  criterion: SymPy derives two closed forms, and the certified optimum lies between them at every floor.
  rules: {derived: outside == 0, not reproduced: outside > 0}
  set_after_results: true
  expected: derived
  plain: Lowering the noise raises the best possible generalization only very slowly.
  caveat: This is for two items. The constant of the closer law is only fitted.

capped-head:
  paper: book
  says: An attention head with tightly capped logits trades generalization against identification.
  chapter: attention
  shown_in: heads
  <<: &trades
    criterion: >-
      For two items, the network trained equally on both tasks falls short of the two specialists by
      more than 0.01, over the whole 95% interval across seeds. An interval wholly below 0.01 refutes it.
    rules: {reproduced: cost_low > 0.01, not reproduced: cost_high < 0.01}
  expected: reproduced
  plain: At the two tight caps that were tried, a head cannot be best at both tasks.
  caveat: >-
    It depends on the cap: by the bound, the cost for two items is under the criterion once the logits may span more
    than about 16. A pilot with one seed had shown the result before the criterion was set.

head-at-bound:
  paper: book
  says: Training takes a capped head to the bound at its cap, if generalization has at least half the weight.
  chapter: attention
  shown_in: heads
  criterion: >-
    Every two-item head that gives generalization at least half the weight ends inside the bound, by
    at most 0.01.
  rules: {reproduced: nearest >= 0 and farthest <= 0.01, not reproduced: nearest < 0 or farthest > 0.01}
  expected: reproduced
  plain: Gradient descent finds nearly the best similarity that the cap allows.
  caveat: >-
    Pilots had shown this for equal weights. Heads that favour identification are not graded, since a
    circle of few points keeps them from the bound.

free-head:
  paper: book
  says: A head with a free temperature escapes the tradeoff.
  chapter: attention
  shown_in: heads
  main: >-
    A small attention head with no cap on how sharply it attends tells things apart and judges likeness almost
    perfectly at once, as the first paper foresees. Under a tight cap, it gains at one only by losing at the other.
  <<: &escapes
    criterion: >-
      For two items, the network trained equally on both tasks falls short of the two specialists by
      less than 0.01, over the whole 95% interval across seeds, and is within 0.02 of a perfect judge.
      An interval wholly above 0.01 refutes it.
    rules: {reproduced: cost_high < 0.01 and shortfall < 0.02, not reproduced: cost_low > 0.01}
  expected: reproduced
  plain: With no cap on its logits, one head does both tasks as well as they can be done.
  caveat: >-
    Pilots had shown this. The head can hold any table of logits over its few points, all seen in
    training. It has no finite resolution, and the paper's §2 itself remarks that such a model escapes.

quiet-transformer:
  paper: book
  says: A small transformer without noise escapes the tradeoff.
  chapter: attention
  shown_in: transformers
  <<: *escapes
  expected: reproduced
  plain: Without noise, even a very narrow transformer does both tasks almost perfectly.
  caveat: >-
    Pilots had shown it near a perfect judge. The task has few values, all seen in training. Their
    vectors start near a circle, a choice made after a first recording failed to train.

noisy-transformer:
  paper: book
  says: Noise in a transformer's residual stream brings the tradeoff back, at the highest level tried.
  chapter: attention
  shown_in: transformers
  <<: *trades
  expected: inconclusive
  plain: >-
    With strong noise the two wider transformers pay for doing both tasks, but the narrowest trains too
    unevenly to tell.
  caveat: >-
    The starting weights were changed after a first recording failed to train; the criterion was not.
    The networks are tiny and have not converged, and longer training may shrink the cost.

head-capacity:
  paper: book
  says: Theorem 3 predicts how a capped head's identification falls with the number of items.
  chapter: attention
  shown_in: fall
  criterion: >-
    A head is trained equally on both tasks with two items, and its $p_I$ there fixes the ball mass.
    From 4 to 32 items, its mean $p_I$ is within 10% of Theorem 3 at every cap.
  rules: {reproduced: miss <= 0.1, not reproduced: miss > 0.1}
  expected: not reproduced
  plain: A capped head's identification falls with more items, but more slowly than the step's formula says.
  caveat: Theorem 3 is for a step with no floor, and the head has a graded kernel and a floor.

dimensions-curve:
  paper: 1
  where: A.7, Figure 6
  says: More dimensions move the curve towards identification.
  chapter: dimensions
  shown_in: figure_6
  criterion: At the peak of the curve, $p_I$ rises by more than 0.01 under both distances.
  rules: {reproduced: p_i > 0.01, not reproduced: p_i <= 0}
  set_after_results: true
  expected: reproduced
  plain: With more dimensions, the kernel that generalizes best also identifies better.
  caveat: This is computed for linear decay with no floor. A step kernel gains nothing.

dimensions-generalization:
  paper: 1
  where: A.7, Figure 6
  says: More dimensions leave the best generalization about the same.
  chapter: dimensions
  shown_in: figure_6
  criterion: Over all numbers of dimensions, the best $p_S$ varies by less than 0.02 under both distances.
  rules: {reproduced: spread < 0.02, not reproduced: spread >= 0.02}
  set_after_results: true
  expected: reproduced
  plain: If the resolution is retuned, the number of dimensions hardly matters to generalization.
  caveat: The paper gives no tolerance, so this one is ours. With a noise floor, more dimensions do harm.

dimensions-fixed:
  paper: 1
  where: A.7, Figure 6
  says: At a fixed resolution, more dimensions trade generalization for identification.
  chapter: dimensions
  shown_in: figure_6
  criterion: Under both distances, $p_S$ falls and $p_I$ rises.
  rules: {reproduced: p_s < 0 < p_i, not reproduced: p_s >= 0 or p_i <= 0}
  set_after_results: true
  expected: reproduced
  plain: As dimensions are added, a kernel of fixed width reaches less and less, so it identifies better and generalizes worse.
  caveat: This is computed at one resolution, the best on the circle. A very wide kernel would gain at first.

toy-reconstruction:
  paper: 1
  where: §4, Figure 4b
  says: Training on reconstruction improves identification, and not generalization.
  chapter: toy_model
  shown_in: figure_4
  criterion: Identification gains, and generalization gains less than a tenth as much.
  rules:
    reproduced: p_i_low > 0 and p_s_high < p_i_low / 10
    not reproduced: p_i_high < 0 or p_s_low > p_i_high / 10
  set_after_results: true
  expected: reproduced
  plain: A network that learns to reconstruct its input comes to identify well, and hardly generalizes.
  caveat: Generalization does gain a little. Here a probe is sometimes drawn as one of the items.

toy-prediction:
  paper: 1
  where: §4 and A.8.1, Figures 4b and 8
  says: Theorem 2, at the estimated noise, predicts the $p_I$ at which reconstruction stops.
  chapter: toy_model
  shown_in: figure_8
  criterion: >-
    At every width, the 95% interval of the prediction's error lies within 0.02 of 0. Runs whose
    $p_I$ is still within 0.1 of chance decide nothing.
  rules:
    inconclusive: lead < 0.1
    reproduced: -0.02 < error_low and error_high < 0.02
    not reproduced: error_low > 0.02 or error_high < -0.02
  set_after_results: true
  expected: reproduced
  plain: The noise left in the weights predicts closely, though a little low, how well the network ends up identifying.
  caveat: >-
    The paper gives no tolerance and no estimator of the noise, so both are ours. A tolerance half
    as wide would fail the narrower networks.

toy-resolution:
  paper: 1
  where: Abstract and §4, Figure 4b
  says: Training on similarity gives the network a resolution, beyond which similarity is 0.
  chapter: toy_model
  shown_in: kernels
  main: A small network that is trained to judge similarity develops a limited resolution by itself.
  criterion: >-
    At the end of the circle runs, similarity is exactly 0 for over 90% of the farthest quarter of
    pairs, and for under 10% of neighbours. Runs whose $p_S$ is within 0.1 of chance decide nothing.
  rules:
    inconclusive: lead < 0.1
    reproduced: far_zeros_low > 0.9 and near_zeros_high < 0.1
    not reproduced: far_zeros_high < 0.9 or near_zeros_low > 0.1
  set_after_results: true
  expected: reproduced
  plain: The network learns to give distant stimuli no similarity at all.
  caveat: The exact zeros come from its ReLU. A network with another output need not have them.

toy-circle:
  paper: 1
  where: §4, Figures 4b and 7
  says: Late in training on similarity, the network trades generalization for identification.
  chapter: toy_model
  shown_in: figure_4
  criterion: From the epoch of the best mean $p_S$ to the last, $p_S$ falls and $p_I$ rises.
  rules:
    reproduced: fall_low > 0 and rise_low > 0
    not reproduced: rise_high < 0
  set_after_results: true
  expected: reproduced
  plain: Past its peak, the network gives up some generalization and identifies better.
  caveat: The peak is chosen on the same runs, which flatters the fall a little.

toy-curve:
  paper: 1
  where: §4, Figure 4b
  says: Proposition 1's curve fits the trained network better than Theorem 1's.
  chapter: toy_model
  shown_in: figure_4
  criterion: >-
    The circle runs end nearer to Proposition 1's curve than to Theorem 1's. Runs whose $p_S$ is
    within 0.1 of chance decide nothing.
  rules:
    inconclusive: lead < 0.1
    reproduced: from_step_low > gap_high
    not reproduced: from_step_high < gap_low
  set_after_results: true
  expected: reproduced
  plain: The trained network scores more like a kernel that fades than like a step.
  caveat: This compares two curves at the last epoch. It does not show that the kernel is linear.

toy-segment:
  paper: 1
  where: §4, Figure 4b
  says: A segment generalizes less well than a circle.
  chapter: toy_model
  shown_in: figure_4
  criterion: The circle's best $p_S$ is higher, paired by seed.
  rules: &positive {reproduced: effect_low > 0, not reproduced: effect_high < 0}
  set_after_results: true
  expected: reproduced
  plain: The network generalizes a little less well in a space that has ends.
  caveat: The runs show the gap, and not that uneven ball mass is its cause.

toy-width:
  paper: 1
  where: A.8.1, Figure 8
  says: A wider hidden layer identifies better.
  chapter: toy_model
  shown_in: figure_8
  criterion: Under reconstruction, each step up in width raises the final $p_I$, paired by seed.
  rules: *positive
  set_after_results: true
  expected: reproduced
  plain: A wider network tells stimuli apart better.
  caveat: The paper's text does not give its three widths, so these are ours.

birds-generalizes:
  paper: 1
  where: §5, Figures 5a, 10a and 10b
  says: In a CNN, raising $\alpha$ improves generalization.
  chapter: birds
  shown_in: best
  criterion: >-
    On seen species, the best $p_S$ over all thresholds rises with $\alpha$. Each seed gives one
    slope, averaged over the arms that ran it. The rise must hold without any one seed, in each arm
    alone, between the two ends of $\alpha$, and for the mean over ball masses.
  rules: &birds_rises
    not run: not comparable
    reproduced: change_low > 0
    not reproduced: change_high < 0
  set_after_results: true
  expected: reproduced with stand-ins
  plain: A network that is trained more on the evolutionary tree is better at telling which birds are related.
  caveat: >-
    Only part of the network is trained, and the last stage has just three seeds. Full fine-tuning
    from the same weights, which are not the authors', gave a much fainter effect. That check was
    not recorded, so it is not counted.

birds-tradeoff:
  paper: 1
  where: §5, Figures 5a, 10a and 10b
  says: In a CNN, raising $\alpha$ costs identification.
  chapter: birds
  shown_in: best
  main: Of image networks that are partly retrained on birds, those taught more about which birds are related end up worse at telling species apart than those taught to name them.
  criterion: >-
    On seen species, the best $p_I$ over all thresholds falls with $\alpha$, under the same checks
    as the rise of $p_S$.
  rules: &birds_falls
    not run: not comparable
    reproduced: change_high < 0
    not reproduced: change_low > 0
  set_after_results: true
  expected: reproduced with stand-ins
  plain: A network that is trained more on the evolutionary tree is worse at telling species apart.
  caveat: >-
    This compares networks: on seen species the head gains identification in training at every
    $\alpha$, though the last stage loses some at $\alpha = 1$. Only part
    of the network is trained. The cost comes at high $\alpha$; the first step away from 0
    costs nothing. An unrecorded full fine-tuning, from other weights than the authors', gave a
    faint tradeoff.

birds-tree:
  paper: 1
  where: A.8.2, Figure 9
  says: With higher $\alpha$, feature distances follow the tree.
  chapter: birds
  shown_in: figure_9
  criterion: >-
    The rank correlation of seen species' feature distances with the tree's rises with $\alpha$. The
    rise must hold without any one seed, in each arm alone, and between the two ends of $\alpha$.
  rules: *birds_rises
  set_after_results: true
  expected: reproduced with stand-ins
  plain: Training on the tree moves related species together in the network's features.
  caveat: The loss asks for exactly this, on other photographs of the same species.

birds-unseen:
  paper: 1
  where: A.8.2
  says: Higher $\alpha$ generalizes better to species that were never seen.
  chapter: birds
  shown_in: best
  criterion: >-
    On held-out species, the best $p_S$ rises with $\alpha$, under the same checks as on seen species.
  rules: *birds_rises
  set_after_results: true
  expected: reproduced with stand-ins
  plain: >-
    What a head or a last stage learns about the tree carries over to species that it was not trained on.
    The one fine-tuning of the whole network, which is what the paper does, showed no such gain.
  caveat: >-
    ImageNet has some of these species. That fine-tuning started from other weights than the authors',
    and was not recorded, so the verdict does not count it.

birds-training:
  paper: 1
  where: A.8.2, Figure 10c
  says: At $\alpha = 0$, training for identification costs generalization.
  chapter: birds
  shown_in: figure_10c
  criterion: >-
    At $\alpha = 0$, the best $p_S$ on seen species is lower after training than before. The fall
    must hold without any one seed, in each arm alone, and on held-out species.
  rules: *birds_falls
  set_after_results: true
  expected: inconclusive
  plain: Learning only to name species costs the head some generalization, but that is not shown for the last stage.
  caveat: The last stage trains for few epochs, and the head gains generalization in its first.

birds-band:
  paper: 1
  where: A.8.2, Figure 10d
  says: In a narrow band of $\varepsilon$, a moderate $\alpha$ improves both scores over $\alpha = 0$.
  chapter: birds
  shown_in: figure_10d
  criterion: >-
    Runs are compared at equal ball mass, since at equal $\varepsilon$ a change of scale alone makes
    such a band. The pair of ball mass and $\alpha$, below 0.8, whose smaller gain is largest is chosen
    on the other seeds. Both gains are positive on the seed that was left out. That must hold without
    any one seed, and on held-out species.
  rules:
    not run: not comparable
    reproduced: p_s_at_mass_low > 0 and p_i_at_mass_low > 0
    not reproduced: p_s_at_mass_high < 0 or p_i_at_mass_high < 0
  set_after_results: true
  expected: inconclusive
  plain: >-
    The band appears by the paper's measure, but almost none of its gain in identification is left
    when the balls hold equal shares of the photographs.
  caveat: The paper compares at equal $\varepsilon$, and by that measure the band is there.

birds-sizes:
  paper: 1
  where: A.8.2, Figure 10d
  says: For $\varepsilon$ from 30 to 50, $\alpha \ge 0.8$ gains up to 25% of $p_S$.
  chapter: birds
  shown_in: how-large-are-the-effects
  criterion: >-
    In that range the largest gain is from 20 to 30%. An arm counts only if its $p_S$ at $\alpha =
    0$ peaks in the paper's active range of $\varepsilon$, 20 to 80. The size must hold without any
    one seed, in each arm alone, and with each run at its best threshold. An arm within 0.01 of
    chance in that range counts only at its best thresholds.
  rules:
    not run: not comparable
    reproduced: 20 <= largest_gain <= 30
    not reproduced: not stand_ins
  set_after_results: true
  expected: inconclusive
  plain: The head gains about as much generalization as the paper reports, and the last stage gains less.
  caveat: &birds_scale >-
    A raw $\varepsilon$ belongs to one network. That the head's features have the paper's scale is a
    coincidence, and the last stage's are too small for this range to tell much.

birds-loss-size:
  paper: 1
  where: A.8.2, Figure 10d
  says: For $\varepsilon$ from 30 to 50, $\alpha \ge 0.8$ typically loses 10 to 20% of $p_I$.
  chapter: birds
  shown_in: how-large-are-the-effects
  criterion: >-
    In that range the median loss is from 10 to 20%, with the same arms and checks as for the gain
    in $p_S$.
  rules:
    not run: not comparable
    reproduced: 10 <= median_loss <= 20
    not reproduced: not stand_ins
  set_after_results: true
  expected: inconclusive
  plain: >-
    The head loses as much identification as the paper reports. Once scale is removed it loses less,
    and the last stage more.
  caveat: *birds_scale

years-falls:
  paper: 1
  where: §5, A.8.3, Figure 5b
  says: "A language model has a finite resolution: its accuracy falls as the probe moves away from both years."
  chapter: llm_years
  shown_in: time-or-digits
  main: >-
    Whether language models have a finite resolution for years stays open. A small one judges worse
    which of two years is nearer when both are far away. But so would a model whose sense of nearness
    fades without ever levelling off, or one that only compares centuries.
  criterion: >-
    Every model that beats chance over all its trials is more accurate near a birth than far from both.
    Matching digits, or a decay with no floor, gives such a fall too. So an account with a floor must also
    predict held-out centres better than those, alone or together.
  rules: &every_model {reproduced: least_low > 0, not reproduced: least_high < 0}
  set_after_results: true
  expected: inconclusive
  plain: >-
    A small model chooses the closer birth more often when the year asked about is near one, but
    nothing shows that its similarity reaches a floor.
  caveat: >-
    So few centres often miss a real floor. In the paper's design near years also share digits, and one that
    separates the two has not been run. Nor have the paper's larger models.

years-shape:
  paper: 1
  where: §5, Figure 5b
  says: >-
    A language model's decision curves resemble those of an exponential kernel with a noise floor.
  chapter: llm_years
  shown_in: how-well-does-the-kernel-fit
  criterion: >-
    For every model that beats chance over all its trials, the fitted kernel misses under 10% of the
    variance of the curves that repeats between centres. The paper gives no tolerance; this one is ours.
  rules: {reproduced: greatest_high < 0.1, not reproduced: greatest_low > 0.1}
  set_after_results: true
  expected: inconclusive
  plain: The small models' curves depart clearly from this shape, which says little about the paper's larger ones.
  caveat: >-
    The paper compares its curves with the kernel's by eye, and claims only that they are similar. A subject
    that only compares centuries has such curves too.

years-scale:
  paper: 1
  where: Figure 5b
  says: The three language models have a resolution of about 70 to 80 years.
  chapter: llm_years
  shown_in: how-well-does-the-kernel-fit
  criterion: >-
    For each of those models that ran and beats chance, the interval of $1/\mu$ or of
    $\ln(1/\Delta)/\mu$ lies within 15 years of 75.
  rules:
    not run: asked == 0
    reproduced: greatest_high <= 15
    not reproduced: greatest_low > 15
  expected: not run
  plain: This figure belongs to the paper's three models, which the book has not run.
  caveat: >-
    The paper does not say how it obtained this figure. Either length means little if the kernel fits badly,
    and a subject that only compares centuries gets one of nearly this size.

capacity:
  paper: 1
  where: A.8.3, Figure 11
  says: Among $n$ years, identification is better than similarity, as for a model with a narrow resolution.
  chapter: llm_capacity
  shown_in: figure_11
  criterion: >-
    The difference, averaged over $n$, is positive for every model that beats chance on both tasks pooled.
    Matching digits gives that too, so the model must also find the nearest year better than that would,
    in every recorded run.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: The one small model that can do the task finds an exact year more easily than the nearest one, but matching digits is not ruled out.
  caveat: >-
    The exact year may still be found by matching digits alone, so this need not show one kernel for both tasks.
    The model's lead over digits is small, and a second, smaller run cannot confirm it.

capacity-similarity:
  paper: 1
  where: A.8.3, Figure 11
  says: >-
    As $n$ grows, similarity falls more slowly than the $1/n$ of chance.
  chapter: llm_capacity
  shown_in: figure_11
  criterion: >-
    Its lead over chance, averaged over $n$, is positive for every model that beats chance at
    identification. As a multiple of chance, accuracy must also be higher in the longer lists. And
    it must be higher than matching digits would make it, in every recorded run.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: The one small model that can do the task finds the nearest year more often than guessing would, even in long lists, but matching digits is not ruled out.
  caveat: >-
    Matching digits could give most of the lead, and in a second, smaller run all of it. It rests on one small
    model, and is an average over lists of many lengths.

capacity-ceiling:
  paper: 1
  where: A.8.3, Figure 11
  says: The three language models' similarity accuracy is never greater than 0.7.
  chapter: llm_capacity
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
  chapter: llm_capacity
  shown_in: against-chance-and-theorem-3
  criterion: &ball_mass Both beat chance at identification, and the intervals of $b$, fitted to it, are apart in that order.
  rules: &ordered
    not run: not both
    reproduced: narrower_high < wider_low
    not reproduced: narrower_low > wider_high
  expected: not run
  plain: &needs_both This compares two of the paper's models, which the book has not run.
  caveat: &noise_as_width Eq. 8 takes noise for a wider resolution, so the order must also hold with a floor in the fit.

hidden-years:
  paper: book
  says: Training gives a language model's layers an order of years that matching digits does not explain.
  chapter: hidden_states
  shown_in: digits
  criterion: >-
    A layer has an order if its similarity follows time more closely than it does when the digits are
    relabelled at random, at a p of 0.01. In every model, most trained layers have one and most
    untrained layers do not.
  rules: {reproduced: untrained < 0.5 < trained, not reproduced: trained <= 0.5}
  set_after_results: true
  expected: reproduced
  plain: Both trained models place near years together, beyond the digits that they share. In SmolLM2's first layers this is faint.
  caveat: Knowing the order of the digits suffices, as it does in the first layer, and a model need not use what a layer holds. The pooling was chosen after a plain mean had hidden the order in flan-t5's middle layers.

hidden-training:
  paper: book
  says: Training makes a model's last layer generalize better, whatever the stimuli.
  chapter: hidden_states
  shown_in: layers
  criterion: >-
    For every model and kind of stimulus, the interval of the last layer's generalization lies above
    its untrained twin's. One that lies below contradicts the claim.
  rules: {reproduced: helps == 1, not reproduced: hurts > 0}
  set_after_results: true
  expected: not reproduced
  plain: Training helps the last layer with years, and hurts it with hue.
  caveat: The untrained twin is one draw of the weights, and the intervals cover only the choice of stimuli.

hidden-untrained:
  paper: book
  says: Similarity falls with distance even in networks that were never trained.
  chapter: hidden_states
  shown_in: layers
  criterion: In most untrained layers, similarity follows the true distance better than shuffled stimuli do, at a p of 0.01.
  rules: {reproduced: untrained > 0.5, not reproduced: untrained <= 0.5}
  set_after_results: true
  expected: reproduced
  plain: Untrained layers have a kernel too, so finding one in a trained layer shows little.
  caveat: A faint trend is enough to pass, and the layers of one network are not independent.

sizes-wider:
  paper: book
  says: In one family of language models, a larger model has a wider resolution for years.
  chapter: llm_years
  shown_in: resolution_by_size
  criterion: >-
    The fitted decay length of the largest model is surely above that of the smallest that beats
    chance, on the same trials. It must also be so without the probes that repeat a birth year, with a
    Gaussian kernel, and with a position bias in the fit.
  rules: {reproduced: log_ratio_low > 0, not reproduced: log_ratio_high < 0}
  expected: inconclusive
  plain: The largest model's resolution cannot be told from the smallest's, and the middle model is the most accurate.
  caveat: >-
    The kernel fits all three models poorly. The middle model's decay length was known beforehand, and
    a pilot had given a rough one for the largest.

sizes-scores:
  paper: book
  says: Size raises generalization and identification together.
  chapter: llm_capacity
  shown_in: scores_by_size
  criterion: >-
    Among $n$ years, averaged over $n$, the largest model is surely more accurate at each task than the
    smallest that beats chance, also by their likeliest answers.
  rules: *every_model
  expected: inconclusive
  plain: The largest model finds an exact year more often than the smallest, but is not clearly better at the nearest one.
  caveat: An exact year can be found by matching digits. Larger models also follow the question better, which is no change of resolution.

head-does-tasks:
  paper: book
  says: One attention head on a frozen vision encoder can do the paper's colour tasks.
  chapter: vlm_colour
  shown_in: leads
  criterion: >-
    On fresh images, it beats both chance and the same head trained and tested on blank images, by a
    95% interval, for the same colour and for the most similar one.
  rules: {reproduced: least_low > 0, not reproduced: least_high < 0}
  expected: reproduced
  plain: A small head that is told where to look often finds the same colour, and the closest one, in images that it never saw.
  caveat: It is trained on the tasks and reads no prompt, so it decides nothing about the paper's models.
  set_after_results: true

space:
  paper: 1
  where: §5, A.8.4, Figures 5c and 12
  says: A vision-language model finds the nearest shape less often when every shape is far away.
  chapter: vlm_space
  shown_in: the-model
  criterion: Every model that beats chance over all its trials is more accurate near a shape than far from all of them.
  rules: *every_model
  set_after_results: true
  expected: inconclusive
  plain: Our one small model does no better than guessing, so it has no resolution to measure.
  caveat: >-
    Far from every shape, two are often almost equally near, so a fall need not come from a noise
    floor. The criterion shows a fall with distance, and a kernel with no floor would pass it too.

space-core:
  paper: 1
  where: A.8.4, Figure 5c
  says: Gemma has a tighter high-confidence core around each shape than Qwen.
  chapter: vlm_space
  shown_in: the-model
  criterion: >-
    Both beat chance, and the likeliest logistic curve of accuracy against distance, with its floor at
    chance, falls to 90% nearer the shape for Gemma, with the intervals apart. It must also be so at
    80%, and with a floor that may lie above chance.
  rules: *ordered
  set_after_results: true
  expected: not run
  plain: *needs_both
  caveat: The paper judges this from its maps by eye. We read "tighter" as smaller; it could also mean sharper-edged. The floor was added after a quarter of the authors' trials had been seen. On those, Gemma's fitted core is the wider one, but the intervals overlap.

colour-capacity:
  paper: 1
  where: A.8.4, Figures 13 and 14a
  says: Identification of a colour falls with $n$ as Theorem 3 says.
  chapter: vlm_colour
  shown_in: the-model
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
  shown_in: the-model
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
  shown_in: the-model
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
  shown_in: the-model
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
  shown_in: the-model
  criterion: Qwen beats chance, and an exponential explains more of those scores than a step does, each with its own width and floor.
  rules:
    not run: asked == 0
    reproduced: greatest_high < 0
    not reproduced: greatest_low > 0
  expected: not run
  plain: This describes the paper's Qwen, which the book has not run.
  caveat: *shares

people-predicts:
  paper: book
  says: Eq. 8 predicts the accuracy of working memory as well as the standard models do.
  chapter: people
  shown_in: residuals
  criterion: >-
    On held-out subjects, the better of a slot model and a precision model leads Eq. 8 by less than 0.1
    nats in 100 trials, over the whole 95% interval. An interval wholly above 0.1 goes against it.
  rules: {reproduced: rival_high < 0.1, not reproduced: rival_low > 0.1}
  set_after_results: true
  expected: not reproduced
  plain: Two standard models of memory predict new subjects better than the theory's formula.
  caveat: The paper never claims this, and it does not refute Theorem 3, whose task is another.

people-decline:
  paper: book
  says: The fit of Eq. 8 to working memory shows that it describes how memory declines with more items.
  chapter: people
  shown_in: fitting-eq-8
  criterion: >-
    In most experiments, Eq. 8 fits the real accuracies more closely than those of errors that were
    shuffled across set sizes, in which memory cannot decline.
  rules: {reproduced: as_well < 0.5, not reproduced: as_well > 0.5}
  set_after_results: true
  expected: not reproduced
  plain: The formula would fit as well if memory did not decline at all, since more items crowd the circle.
  caveat: The paper never claims this, and the rule that turns a report into a choice is ours.

hue-floor:
  paper: book
  says: In choices of hue, similarity levels off at a floor, and does not merely decay.
  chapter: behaviour
  shown_in: held-out-trials
  criterion: >-
    For people and for each monkey, the best kernel with a floor predicts held-out people or days
    better than the best of three decays with none, by a 95% interval. A sure lead for a decay with
    no floor, in any of them, goes against it. It must also be so with distance taken straight across
    the circle of hues, and against a noisy observer who sometimes guesses.
  rules: &always_ahead {reproduced: least_low > 0, not reproduced: least_high < 0}
  set_after_results: true
  expected: inconclusive
  plain: People and monkeys pick very distant hues about equally often, but that may be only occasional guessing, and need not be a floor of similarity.
  caveat: The people's held-out losses had been seen when the criterion was written. Its two further checks were added after all the results, since a simulated chooser who only guessed at times passed without them.

grey-floor:
  paper: book
  says: In choices between greys, similarity levels off at a floor, and does not merely decay.
  chapter: behaviour
  shown_in: held-out-trials
  criterion: The same as for hue, on held-out triads, but with only one measure of distance.
  rules: *always_ahead
  set_after_results: true
  expected: inconclusive
  plain: The choices between greys are predicted as well by a decay that never levels off.
  caveat: A pilot had shown that a power law fits about as well. The greys are never far apart, and every kernel misses much.

choices-exponential:
  paper: book
  says: Of four kernels with a floor, the exponential predicts real choices best.
  chapter: behaviour
  shown_in: held-out-trials
  criterion: >-
    For each of the four choosers, the exponential predicts held-out trials better than the step, the
    line and the Gaussian, by a 95% interval. A sure lead for any of those goes against it.
  rules: *always_ahead
  expected: reproduced
  plain: For every chooser, similarity that fades exponentially to a floor predicts better than a step, a line or a bell.
  caveat: This does not prove Shepard's law, since a simulated observer with Gaussian noise and lapses passes too. For greys a power law does as well. A pilot had shown this order on the fitted trials.

choices-luce:
  paper: book
  says: Luce's rule with a kernel predicts real choices better than a noisy observer who picks the nearest.
  chapter: behaviour
  shown_in: held-out-trials
  criterion: >-
    For each of the four choosers, Luce's rule predicts held-out trials better than an observer with
    Gaussian noise and lapses, by a 95% interval. The rule may have the same lapses, and a kernel with a
    free exponent. A sure lead for the observer, in any of them, goes against it.
  rules: *always_ahead
  set_after_results: true
  expected: not reproduced
  plain: >-
    When both may guess, an observer who misperceives the hue and picks the nearest predicts two monkeys
    better than Luce's rule. For people's hues the two cannot be told apart, and for greys the rule does better.
  caveat: >-
    The paper never claims this: it assumes the rule for its models. The rule was given its lapses and
    exponent after it had lost without them, and richer observers were not tried.

choices-near-bound:
  paper: book
  says: Real choosers lie nearer the bound than most falling kernels do.
  chapter: behaviour
  shown_in: against_the_bound
  criterion: >-
    For each of the four choosers, under a quarter of random falling kernels with the same range lie
    as near the bound as its best kernel. More than half, for any one of them, goes against it.
    Either must hold of the same chooser for both ways of drawing the random kernels, by a 95% interval.
  rules: {reproduced: most_share_high < 0.25, not reproduced: agreed_share_low > 0.5}
  set_after_results: true
  expected: inconclusive
  plain: People choosing hues lie about as near the bound as a typical random kernel, and people choosing greys lie nearer. For the monkeys it depends on the kernel that is fitted, and on how the random ones are drawn.
  caveat: The criterion was revised after the shares had been seen. If different choosers may count for the two ways of drawing, the recorded draw goes narrowly against the claim, but that turns on the seed. The scores are those that a fitted kernel implies, and the intervals leave out the error of the fit. A Gaussian, which fits a little worse, puts both monkeys nearer than most random kernels. The random kernels are our choice.

ratings-floor:
  paper: book
  says: Large language models' ratings of the similarity of two pitches level off.
  chapter: behaviour
  shown_in: rated_similarity
  criterion: >-
    For each of four models, similarity falls beyond an octave at under a quarter of its slope within
    one, by a 95% interval over tones. Surely more than a quarter, in any model, goes against it.
  rules: {reproduced: most_high < 0.25, not reproduced: most_low > 0.25}
  set_after_results: true
  expected: not reproduced
  plain: Over two octaves, the three GPT models' ratings go on falling. Those of people and of Mistral flatten much more.
  caveat: These are ratings, not choices, and a floor may lie beyond two octaves. The rule was set beforehand. One check, on the first 25 tones of the GPT models' files, made the verdict inconclusive, and was then replaced, since those tones span two separate series.

brain-floor:
  paper: book
  says: Neural populations have a finite resolution, beyond which they cannot tell nearer from further.
  chapter: brains
  shown_in: near-and-far
  criterion: >-
    Over the six animals, a choice between two near items is better than chance, and a choice
    between two far ones, as far apart, keeps less than a quarter of that lead. Surely more than a
    quarter goes against it.
  rules:
    reproduced: near_low > 0.5 and kept_high < 0.25
    not reproduced: near_low > 0.5 and kept_low > 0.25
  expected: inconclusive
  plain: Far places and far headings are hardly told apart, but V1 still orders its furthest orientations.
  caveat: >-
    The cosine is cut off at 0, which gives it a floor by construction. The criterion also counts
    choices below chance as a floor, and two rats make them.

brain-spikes:
  paper: book
  says: More cells, or more time, raise generalization and identification together.
  chapter: brains
  shown_in: more_spikes
  criterion: >-
    Over the six animals, going from half of the cells to all, and from 200 to 400 ms, each raise
    both scores. A sure fall in either score goes against it.
  rules: &both_rise {reproduced: least_low > 0, not reproduced: least_high < 0}
  expected: reproduced
  plain: More cells, or a longer look at them, improve both scores at once.
  caveat: This is a check of the method, and a pilot had shown it for the mouse's cells. An ideal observer's identification cannot fall with more spikes, so only generalization is at real risk.

brain-contrast:
  paper: book
  says: In V1, a higher contrast raises generalization and identification together.
  chapter: brains
  shown_in: contrast
  criterion: >-
    Over the recordings of each monkey, both scores are higher at the higher of two contrasts. A
    sure fall in either score goes against it.
  rules: *both_rise
  expected: reproduced
  plain: A stronger grating improves both scores at once, in both monkeys.
  caveat: There are two monkeys, the pair of contrasts differs between recordings, and a cell may recur in several.

brain-width:
  paper: book
  says: The real width of tuning is near the best one for generalization.
  chapter: brains
  shown_in: width
  criterion: >-
    Over the six animals, simulated cells of the real width reach more than 0.9 of the lead over
    chance in $p_S$ that the best width gives, for as many spikes. Surely less goes against it.
  rules: {reproduced: share_low > 0.9, not reproduced: share_high < 0.9}
  power: Six animals of 19 cells pass if their width is the best, and fail if it is a third of that.
  expected: inconclusive
  plain: In simulated copies of the cells, wider tuning with as many spikes would hardly help V1 to generalize. It would help the cells for heading, and perhaps those for place.
  caveat: >-
    The best width is for two items drawn from the whole space, a task that no animal need care about.
    With V1's eight orientations, far narrower cells would pass too.

posterior:
  paper: 2
  where: §2.1, Eqs. 1, 2 and 4
  says: Summing over attributes gives a posterior over concepts, which can be written with RoA.
  chapter: visual_complexity
  shown_in: from-attributes-to-concepts
  criterion: >-
    From the joint distribution, SymPy reaches Eq. 1 and Eq. 4's second line, and finds each
    $P(c \mid z)$ to be the same function of Eq. 2 and the prior.
  rules: {derived: from_joint, not reproduced: not from_joint}
  set_after_results: true
  expected: derived
  plain: The posterior follows from the paper's assumptions.
  caveat: The check is symbolic for three concepts and three attributes, not for every number.

proportional:
  paper: 2
  where: §2.1, Eq. 3
  says: Eq. 3's form of RoA is proportional to Eq. 2's.
  chapter: visual_complexity
  shown_in: two-approximations
  criterion: &exact >-
    SymPy finds the ratio constant. Proportional quantities rank alike, so one exact case in which
    they do not refutes it.
  rules: &proportional {derived: constant, not reproduced: reversed}
  set_after_results: true
  expected: not reproduced
  plain: The two forms can rank attributes differently, so one only approximates the other.
  caveat: The paper may mean its sign of proportionality loosely. The later chapters show both forms.

proportional-posterior:
  paper: 2
  where: §2.1, Eq. 4
  says: Eq. 4's third line is proportional to its second.
  chapter: visual_complexity
  shown_in: two-approximations
  criterion: *exact
  rules: *proportional
  set_after_results: true
  expected: not reproduced
  plain: The two lines can prefer different concepts, so one only approximates the other.
  caveat: The approximation is close when every concept has a small share of each attribute.

complexity-order:
  paper: 2
  where: §2.2, Figure 3
  says: Visual complexity rises from LEGO through 2D-Geo, ACRE, AwA and Places to ImageNet.
  chapter: visual_complexity
  shown_in: figure_3
  criterion: The sets' rank correlation with that order is positive, with an exact one-sided $p < 0.05$.
  rules: {reproduced: p < 0.05, not reproduced: not stand_ins and p >= 0.05}
  expected: inconclusive
  plain: Flat shapes, renderings and photographs come in the paper's order, but the sets within those groups do not.
  caveat: Our sets are small parts of the paper's, or stand in for them, and the paper does not say of what it takes the entropy.

roa-describes:
  paper: 2
  where: §3.1, Figure 4c
  says: Models describe a concept with its attributes of high RoA.
  chapter: description_length
  shown_in: figure_4b
  main: A few well-chosen features of a network describe a visual concept, as the second paper says.
  criterion: >-
    Calibrated description length is shorter in RoA's order than in a random one. Each set gives
    one point, from both of its networks.
  rules: {reproduced: shorter_low > 0, not reproduced: shorter_high < 0}
  set_after_results: true
  expected: reproduced with stand-ins
  plain: RoA's order describes a concept with several times fewer attributes than a random order needs.
  caveat: >-
    Ranking by plain activation does just as well. The measure is ours, since the paper's accuracy
    cannot tell a description from noise. In networks trained from scratch the advantage is smaller,
    absent on LEGO, and would not pass these checks alone.

few-attributes:
  paper: 2
  where: §3.1, Figure 4b
  says: Every model's accuracy levels off with under 20% of its attributes.
  chapter: description_length
  shown_in: verdict
  criterion: For every usable network, the typical calibrated length is under 20% of the attributes.
  rules: {reproduced: largest_share < 0.2, not reproduced: largest_share >= 0.2}
  set_after_results: true
  expected: inconclusive
  plain: A small share of the attributes is enough for a typical concept in every usable network, but not every mean curve levels off that early.
  caveat: With eight classes, even a random order often needs under a fifth of the attributes.

above-full:
  paper: 2
  where: §3.1, Figure 4b
  says: Most models are more accurate with under 5% of their attributes than with all.
  chapter: description_length
  shown_in: figure_4b
  criterion: That holds for more than half of the usable networks, by the paper's accuracy. The calibrated one must agree.
  rules: {reproduced: above > networks / 2, not reproduced: networks >= 3 and above == 0}
  set_after_results: true
  expected: inconclusive
  plain: This holds by the paper's own measure, but the gain comes from masks that also claim other concepts' images.
  caveat: With few classes a mask claims other images more easily than with the thousand of ImageNet.

early-gains:
  paper: 2
  where: §3.1, Figure 4c
  says: The first few attributes add more accuracy for LEGO and ImageNet than for ACRE and Places.
  chapter: description_length
  shown_in: figure_4b
  criterion: >-
    By the paper's accuracy, both of the first pair gain more from 1 to 4 attributes than either of
    the second pair gains from 1 to 10.
  rules: {reproduced: ends > middle, not reproduced: ends <= middle}
  set_after_results: true
  expected: inconclusive
  plain: Our networks do not show the paper's pattern of early gains, but they are too unlike its own to refute it.
  caveat: The paper's accuracy counts no false alarms, and a set that starts near the ceiling has little to gain.

inverted-u:
  paper: 2
  where: §3.1, Figures 2, 4a and 4d
  says: Description length is an inverted U in visual complexity.
  main: Whether concepts of middling complexity need the longest descriptions stays open.
  expected: not run
  plain: The book does not test for this shape.
  why_not: >-
    The paper's two-lines test needs many independent image sets. The book has six, whose lengths
    the chapter on description length draws without a test.
  caveat: Those sets are stand-ins, each cut to eight classes, which leaves most lengths very short.

similarity-falls:
  paper: 2
  where: §3.2, Figure 5a
  says: Generalizing by similarity gets worse as description length grows.
  chapter: one_domain
  shown_in: against_length
  criterion: &related >-
    Over all usable networks, with the domain and the accuracy held fixed, the 95% interval of the
    correlation has that sign. One of the other sign goes against it.
  rules: {reproduced: partial_high < 0, not reproduced: partial_low > 0}
  power: &correlation_power 60 networks find the weaker of the paper's correlations, 0.48, more than nine times in ten.
  expected: inconclusive
  plain: Among networks that learn the same images, we see no relation, and one as strong as the paper's is unlikely.
  caveat: These networks agree with people hardly better than untrained ones do. Lengths here are noisy and span less than the paper's, which weakens any correlation. The five usable sets of the chapter on rules are not counted, since one set carries their trend, which has the paper's sign.

rules-rise:
  paper: 2
  where: §3.2, Figure 5b
  says: Generalizing by rule gets better as description length grows.
  chapter: one_domain
  shown_in: against_length
  criterion: *related
  rules: {reproduced: partial_low > 0, not reproduced: partial_high < 0}
  power: *correlation_power
  expected: inconclusive
  plain: Among networks that learn the same images, we see no relation, and one as strong as the paper's is unlikely.
  caveat: >-
    Lengths here are noisy and span less than the paper's, which weakens any correlation. Five sets
    in the chapter on rules show a trend opposite to the paper's. They are not counted, since its
    ends are a network trained on the test's objects and one trained almost without colour.

winners:
  paper: 2
  where: §3.2, Figure 5a
  says: The ImageNet model is best at similarity.
  chapter: rules_and_similarity
  shown_in: figure_5ab
  criterion: &lead >-
    Among the usable networks for the paper's four sets, its lead over the best of the others is
    positive, with a 95% interval over seeds.
  rules: &leads {reproduced: lead_low > 0, not reproduced: lead_high < 0}
  set_after_results: true
  expected: inconclusive
  plain: Our network for ImageNet has no clear lead at similarity.
  caveat: With three seeds, only a very large lead could be shown. That network learnt only eight of its classes.

rules-winner:
  paper: 2
  where: §3.2, Figure 5b
  says: The ACRE model is best at rules.
  chapter: rules_and_similarity
  shown_in: figure_5ab
  criterion: *lead
  rules: *leads
  set_after_results: true
  expected: inconclusive
  plain: The network for rendered objects leads on analogies among the objects that it learnt, and not among new ones.
  caveat: With three seeds, only a very large lead could be shown. The main test is in that network's own domain, as it is in the paper.

lego-ahead:
  paper: 2
  where: §3.2, Figure 5a
  says: The LEGO model is better at similarity than those for 2D-Geo and ACRE.
  chapter: rules_and_similarity
  shown_in: figure_5ab
  criterion: Its lead over the better of the two, if usable, is positive, with a 95% interval over seeds.
  rules: *leads
  set_after_results: true
  expected: inconclusive
  plain: Our network for LEGO is last at similarity, but too few seeds ran to be sure.
  caveat: With three seeds, only a very large lead could be shown. Our LEGO images have almost no colour.

visual-unrelated:
  paper: 2
  where: §3.2, Figure 5c
  says: Generalizing by similarity is not correlated with visual complexity.
  chapter: rules_and_similarity
  shown_in: figure_5cd
  criterion: &unrelated >-
    Over the usable sets, the 95% interval of the correlation lies within ±0.5, about the size of
    those that the paper counts as relations. Failing that, one that excludes 0 goes against it.
  rules: &equivalent
    reproduced: -0.5 < linear_low and linear_high < 0.5
    not reproduced: linear_low > 0 or linear_high < 0
  set_after_results: true
  expected: inconclusive
  plain: Similarity rises with visual complexity here, but that rests on a single set.
  caveat: So few sets could not show that there is no correlation.

rules-unrelated:
  paper: 2
  where: §3.2, Figure 5d
  says: Generalizing by rule is not correlated with visual complexity.
  chapter: rules_and_similarity
  shown_in: figure_5cd
  criterion: *unrelated
  rules: *equivalent
  set_after_results: true
  expected: inconclusive
  plain: Too few sets ran to tell whether rules follow visual complexity.
  caveat: So few sets could not show that there is no correlation.

similarity-u:
  paper: 2
  where: C.3, Figure 5c
  says: Generalizing by similarity is a U in visual complexity.
  chapter: rules_and_similarity
  shown_in: figure_5cd
  criterion: &shape The two-lines test finds that shape. It needs 10 usable sets.
  rules: {not run: sets < 10, reproduced: dipped, not reproduced: peaked}
  expected: not run
  plain: &too_few The book has too few image sets to test for this shape.
  caveat: &four_sets The paper draws the shape through four sets, and does not test it.

rules-u:
  paper: 2
  where: C.3, Figure 5d
  says: Generalizing by rule is an inverted U in visual complexity.
  chapter: rules_and_similarity
  shown_in: figure_5cd
  criterion: *shape
  rules: {not run: sets < 10, reproduced: peaked, not reproduced: dipped}
  expected: not run
  plain: *too_few
  caveat: *four_sets

printed-correlations:
  paper: 2
  where: §3.2, C.2
  says: The points of C.2 give the correlations $r = 0.68$ and $r = -0.48$.
  chapter: rules_and_similarity
  shown_in: the-paper-s-own-numbers
  criterion: Both values are recomputed to within 0.05.
  rules: {reproduced: largest_error < 0.05, not reproduced: largest_error >= 0.05}
  set_after_results: true
  expected: reproduced
  plain: The paper's printed points give its two correlations.
  caveat: This checks arithmetic on four points each. It says nothing about other networks.

printed-significance:
  paper: 2
  where: §3.2, C.2
  says: Those correlations are significant, at $p < 0.01$ and $p < 0.05$.
  chapter: rules_and_similarity
  shown_in: the-paper-s-own-numbers
  criterion: The printed points give both bounds, whether a set counts as one point or as several runs.
  rules:
    reproduced: p_rules < 0.01 and p_similarity < 0.05
    not reproduced: p_rules >= 0.01 or p_similarity >= 0.05
  set_after_results: true
  expected: inconclusive
  plain: The four printed points alone are not significant, but they could be if each set counted as several runs.
  caveat: The paper does not say how many points it used. Runs on one set are not independent evidence about sets.

hierarchy:
  paper: 2
  where: §3.3, Figure 6
  says: Similarity shifts to rules from superordinate concepts to subordinate ones.
  expected: not run
  plain: The book does not test this.
  why_not: The paper's narrow concepts cross simple traits, as *blue cylinder* does, and the book has run no experiment on such a hierarchy.
  caveat: Bird species within families need not cross traits, so they are no stand-in for one.

unseen-concepts:
  paper: 2
  where: §3.2, Figures 7 and A4
  says: RoA finds representative attributes for concepts that a model never saw.
  chapter: new_concepts
  shown_in: top_attributes
  criterion: >-
    For species that ImageNet does not name, the top attribute picks out fresh photographs better
    than chance, and better than an untrained network's does. An area under the ROC curve that is
    surely below 0.55 goes against it.
  rules:
    reproduced: area_low > 0.5 and advantage_low > 0
    not reproduced: area_high < 0.55
  power: 70 species find an advantage of a third of its spread between species about four times in five.
  expected: reproduced with stand-ins
  plain: One attribute picks out a bird species that the network was never taught, far better than an untrained network's does.
  caveat: ImageNet has other birds, and may hold some of these species under other names.

converges:
  paper: 2
  where: E.1, Figure A3
  says: Generalization is stable once training has converged.
  chapter: one_domain
  shown_in: figure_a3
  criterion: >-
    Over the second half of training at a constant rate, the 95% interval of each test's change
    lies within ±0.05, in each domain. That is half of the smallest lead that the paper reports.
    An interval wholly outside goes against it, if training accuracy had reached 0.95.
  rules:
    reproduced: possible_drift < 0.05
    not reproduced: sure_drift > 0.05 and training_accuracy >= 0.95
  power: >-
    If the changes of six networks scatter by 0.02, a stable score passes, and a drift of 0.1 is
    found, more than nine times in ten.
  expected: inconclusive
  plain: Three of four scores are stable. The fourth still creeps up, by an amount that may or may not matter.
  caveat: Training had not quite converged by halfway, and the stable scores had gained little to begin with.
