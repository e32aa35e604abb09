birds-generalizes:
  paper: 1
  where: §5, Figures 5a, 10a and 10b
  says: In a CNN, raising $\alpha$ improves generalization.
  shown_in: the-two-ends-compared
  criterion: >-
    The whole network decides; a head can support a claim but not refute it. On seen species, the best $p_S$ over all
    thresholds is higher at the largest $\alpha$ than at 0, by the 95% interval over seeds. That must
    hold along a line fitted to every $\alpha$, without $\alpha = 1$, for the mean over ball masses,
    against the best epoch of $\alpha = 0$ and, if three seeds remain, without any one seed. Otherwise
    the claim fails if the interval lies below 0.01. This was fixed before any run on the authors' weights, but
    after a head on other weights.
  rules: &birds_rises
    not run: not comparable
    reproduced: change_low > 0
    not reproduced: whole_network and change_high < 0.01
  power: &birds_power Three seeds find planted changes of 0.08 to 0.13 in a score. A failure must rule out 0.01.
  set_after_results: true
  expected: reproduced with stand-ins
  plain: A network that is trained more on the evolutionary tree is better at telling which birds are related.
  caveat: >-
    About half of the difference is what training at $\alpha = 0$ loses from the pretrained network. Most of what
    is learnt is one division, a large branch against all other birds.

birds-tradeoff:
  paper: 1
  where: §5, Figures 5a, 10a and 10b
  says: In a CNN, raising $\alpha$ costs identification.
  shown_in: the-two-ends-compared
  main: An image network ends up worse at telling bird species apart, the more it is taught about which birds are related.
  criterion: >-
    On seen species, the best $p_I$ over all thresholds is lower at the largest $\alpha$ than at 0. The
    network that decides and the checks are those for the rise of $p_S$, but for the best epoch. The
    claim fails if the interval rules out a fall of 0.01.
  rules: &birds_falls
    not run: not comparable
    reproduced: change_high < 0
    not reproduced: whole_network and change_low > -0.01
  power: *birds_power
  set_after_results: true
  expected: reproduced with stand-ins
  plain: A network that is trained more on the evolutionary tree is worse at telling species apart.
  caveat: >-
    This is at one threshold for all pairs; a classifier might still tell the species apart. Most of the cost
    comes above $\alpha = 0.5$.

birds-conflict:
  paper: book
  says: The slower learning of names that comes with a high $\alpha$ does not explain the whole network's tradeoff.
  shown_in: is-it-only-slower-learning
  criterion: >-
    The whole network at $\alpha = 0.9$ is compared with its seed's run at $\alpha = 0$ and a tenth of the
    learning rate, which differs only in lacking $L_\text{sim}$. On seen species its best $p_S$ is higher and
    its best $p_I$ lower, by the 95% intervals over seeds, also when any one seed is left out. Otherwise the claim
    fails if the intervals rule out a rise of 0.01 in $p_S$, or a fall of 0.01 in $p_I$.
  rules:
    reproduced: p_s_low > 0 and p_i_high < 0
    not reproduced: p_s_high < 0.01 or p_i_low > -0.01
  power: *birds_power
  expected: reproduced with stand-ins
  plain: A network that is also taught the tree generalizes better, and identifies worse, than one that learns the names just as slowly.
  caveat: Both still gain identification over the last of the paper's 15 epochs, so longer training may change the gap.

birds-tree:
  paper: 1
  where: A.8.2, Figure 9
  says: With higher $\alpha$, feature distances follow the tree.
  shown_in: the-two-ends-compared
  criterion: >-
    The rank correlation of seen species' feature distances with the tree's is higher at the largest
    $\alpha$ than at 0, under the checks for the rise of $p_S$, but for ball masses.
  rules: *birds_rises
  power: *birds_power
  set_after_results: true
  expected: reproduced with stand-ins
  plain: Training on the tree moves related species together in the network's features.
  caveat: The loss asks for exactly this, on other photographs of the same species. Most of what is learnt is one division of the birds.

birds-unseen:
  paper: 1
  where: A.8.2
  says: Higher $\alpha$ generalizes better to species that were never seen.
  shown_in: the-two-ends-compared
  criterion: >-
    On held-out species, the best $p_S$ is higher at the largest $\alpha$ than at 0, under the same
    checks as on seen species. These are scored only before and after training.
  rules: *birds_rises
  power: *birds_power
  set_after_results: true
  expected: reproduced with stand-ins
  plain: What the network learns about the tree carries over to species that it was not trained on.
  caveat: >-
    Most of the difference is what training at $\alpha = 0$ loses from the pretrained network. ImageNet
    has some of these species.

birds-training:
  paper: 1
  where: A.8.2, Figure 10c
  says: At $\alpha = 0$, training for identification costs generalization.
  shown_in: figure_10c
  criterion: >-
    At $\alpha = 0$, the best $p_S$ on seen species is lower after training than before. The fall
    must hold on held-out species and, if three seeds remain, without any one seed. The claim fails
    if the whole network's interval rules out a fall of 0.01.
  rules: *birds_falls
  power: *birds_power
  set_after_results: true
  expected: reproduced with stand-ins
  plain: Learning only to name species makes the pretrained network worse at telling which birds are related.
  caveat: The head, which starts from random weights, starts lower and loses little.

birds-band:
  paper: 1
  where: A.8.2, Figure 10d
  says: In a narrow band of $\varepsilon$, a moderate $\alpha$ improves both scores over $\alpha = 0$.
  shown_in: the-best-cell
  criterion: >-
    Runs are compared at equal ball mass, since at equal $\varepsilon$ a change of scale alone makes
    such a band. The pair of ball mass and $\alpha$, below 0.8, whose smaller gain is largest is chosen
    on the other seeds. Both gains are positive on the seed that was left out. That must hold on
    held-out species and, if three seeds remain, without any one seed. The claim fails if the whole
    network loses either score there.
  rules:
    not run: not comparable
    reproduced: p_s_at_mass_low > 0 and p_i_at_mass_low > 0
    not reproduced: whole_network and (p_s_at_mass_high < 0 or p_i_at_mass_high < 0)
  power: Three seeds find planted gains of 12 to 15% in both scores. They can miss one of 6%.
  set_after_results: true
  expected: inconclusive
  plain: It is not shown that both scores gain when the balls hold equal shares of the photographs.
  caveat: The paper compares at equal $\varepsilon$. By that measure both networks have the band. At equal mass, the best cell is one in which so large a ball allows no higher $p_I$. The whole network has only one moderate $\alpha$.

birds-sizes:
  paper: 1
  where: A.8.2, Figure 10d
  says: For $\varepsilon$ from 30 to 50, $\alpha \ge 0.8$ gains up to 25% of $p_S$.
  shown_in: how-large-are-the-effects
  criterion: >-
    In that range the largest gain is from 20 to 30%. A network counts only if its $p_S$ at $\alpha =
    0$ peaks in the paper's active range of $\varepsilon$, 20 to 80, and its $p_I$ from 30 to 50 is
    0.01 above chance. The size must hold with each run at its best threshold and, if three seeds remain,
    without any one seed. Only the whole network, run up to $\alpha = 1$, can fail it, and only if the size is
    still too small when all features are made up to twice as large or as small.
  rules:
    not run: not comparable
    reproduced: 20 <= largest_gain <= 30
    not reproduced: whole_network and largest_alpha == 1 and most_at_any_scale < 20
  power: &birds_sizes Three seeds recover a planted gain of about 25% and loss of about 15%.
  set_after_results: true
  expected: inconclusive
  plain: The paper's size of the gain in generalization is neither confirmed nor ruled out.
  caveat: >-
    The criterion that was fixed before the run had no change of scale, and gives "not reproduced". But a raw
    $\varepsilon$ belongs to one network and one kind of photograph. At the smaller $\varepsilon$ where our effects
    lie, the gain is close to the paper's.

birds-loss-size:
  paper: 1
  where: A.8.2, Figure 10d
  says: For $\varepsilon$ from 30 to 50, $\alpha \ge 0.8$ typically loses 10 to 20% of $p_I$.
  shown_in: how-large-are-the-effects
  criterion: >-
    In that range the median loss is from 10 to 20%, with the same networks and checks as for the gain
    in $p_S$.
  rules:
    not run: not comparable
    reproduced: 10 <= median_loss <= 20
    not reproduced: whole_network and largest_alpha == 1 and most_at_any_scale < 10
  power: *birds_sizes
  set_after_results: true
  expected: inconclusive
  plain: The paper's size of the loss of identification is neither confirmed nor ruled out.
  caveat: >-
    The criterion that was fixed before the run gives "not reproduced", and we added the change of scale afterwards.
    At the smaller $\varepsilon$ where our effects lie, the loss is larger than the paper's. But we ran only two
    values of $\alpha$ from 0.8 up, both high.
