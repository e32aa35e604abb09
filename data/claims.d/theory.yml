decision:
  paper: 1
  where: §2, Figure 1
  says: With a finite resolution, the choice between two items falls to chance far from both.
  chapter: introduction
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
  <<: *derivation
  expected: derived
  plain: A floor of noise shrinks both scores towards chance, just as the paper's formulas say.
  caveat: The floor must be the same for every distant pair.

theorem-3:
  paper: 1
  where: Theorem 3, Lemma 2, Figure 3a
  says: For $n$ items the scores are Eqs. 7 and 8.
  chapter: theorem_3
  <<: *derivation
  expected: derived
  plain: The formulas hold for every number of items.
  caveat: The absence of ties, the change of variables and the counting of rivals are argued in prose.

one-over-n:
  paper: 1
  where: §3, Figure 3b
  says: With many items, identification falls as $1/(bn)$.
  chapter: theorem_3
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
  <<: *derivation
  expected: derived
  plain: The formulas for a kernel that fades linearly hold on the circle.
  caveat: They do not carry over to other spaces, even homogeneous ones.

any-model:
  paper: 1
  where: Abstract, read as the curve of Theorems 1 to 3
  says: Any model of finite resolution lies on the step kernel's curve.
  chapter: frontier
  criterion: At equal noise and $n$, no kernel passes the step kernel's best $p_S$ by more than 0.001.
  rules: {reproduced: gain <= 0.001, not reproduced: gain > 0.001}
  set_after_results: true
  expected: not reproduced
  plain: Graded kernels do better than the step kernel's curve allows.
  caveat: >-
    This is the abstract's strictest reading. The body of the paper claims less, and is right: the
    curve is universal across spaces, for one kernel.

one-front:
  paper: 1
  where: Abstract, read as a bound
  says: One front bounds every model of finite resolution.
  chapter: frontier
  criterion: >-
    At equal noise and $n$, nothing that was tried passes the computed frontier by more than 0.001,
    which allows for the frontier's grid.
  rules: {reproduced: excess <= 0.001, not reproduced: excess > 0.001}
  set_after_results: true
  expected: reproduced
  plain: No model that was tried gets past one front, which the noise floor sets.
  caveat: >-
    This is computed for a homogeneous space, and not proved. The front is not the paper's curve: it
    differs for each floor and number of items, and it recedes as the floor goes to 0.

dimensions-curve:
  paper: 1
  where: A.7, Figure 6
  says: More dimensions move the curve towards identification.
  chapter: dimensions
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
  criterion: Under reconstruction, each step up in width raises the final $p_I$, paired by seed.
  rules: *positive
  set_after_results: true
  expected: reproduced
  plain: A wider network tells stimuli apart better.
  caveat: The paper's text does not give its three widths, so these are ours.
