# The papers' claims, one to a row, and how each verdict is computed.
#
# chapter    its folder's evidence.py gives the numbers; a claim without a chapter is "not run"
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
  criterion: At the farthest probe, the choice is within 0.01 of chance with a floor, and not without one.
  rules: {reproduced: with_floor < 0.01 < without_floor, not reproduced: with_floor >= 0.01}
  expected: reproduced

theorem-1:
  paper: 1
  where: Theorem 1, Figure 2b
  says: For two items, $p_S = 1/2 + \langle b \rangle - \langle b^2 \rangle$ and $p_I = 1 - \langle b \rangle / 2$.
  chapter: theorem_1
  <<: &derivation
    criterion: SymPy reaches the printed formulas, and a simulation that does not use them agrees.
    rules: {derived: same and simulated, not reproduced: not same}
  expected: derived

best-resolution:
  paper: 1
  where: §3, Figure 2a
  says: Generalization is best when a ball covers half the space.
  chapter: theorem_1
  criterion: The derivative of the derived formula vanishes at exactly 1/2.
  rules: {derived: best == 0.5, not reproduced: best != 0.5}
  expected: derived

theorem-2:
  paper: 1
  where: Theorem 2, Figure 2a
  says: Noise shrinks both scores towards chance, by Eqs. 5 and 6.
  chapter: theorem_2
  <<: *derivation
  expected: derived

theorem-3:
  paper: 1
  where: Theorem 3, Lemma 2, Figures 3a and 3b
  says: For $n$ items the scores are Eqs. 7 and 8, and identification falls as $1/(bn)$.
  chapter: theorem_3
  <<: *derivation
  expected: derived

more-items:
  paper: 1
  where: §3, Figure 3c
  says: With a narrow kernel, generalization is not monotonic in $n$.
  chapter: theorem_3
  criterion: At the narrowest kernel drawn, Eq. 7 both rises and falls with $n$.
  rules: {reproduced: rises and falls, not reproduced: not rises}
  expected: reproduced

proposition-1:
  paper: 1
  where: Proposition 1
  says: Linear decay on a circle scores Eq. 9.
  chapter: proposition_1
  <<: *derivation
  expected: derived

any-model:
  paper: 1
  where: Abstract
  says: Any model of finite resolution lies on one universal front.
  chapter: frontier
  criterion: At equal noise and $n$, no kernel passes the step kernel's best $p_S$ by more than 0.001.
  rules: {reproduced: gain <= 0.001, not reproduced: gain > 0.001}
  expected: not reproduced

dimensions-curve:
  paper: 1
  where: A.7, Figure 6
  says: More dimensions move the curve towards identification, and leave generalization about the same.
  chapter: dimensions
  criterion: At the peak, $p_I$ rises, and $p_S$ moves less than half as far.
  rules: {reproduced: margin > 0, not reproduced: p_i <= 0}
  expected: reproduced

dimensions-fixed:
  paper: 1
  where: A.7, Figure 6
  says: At a fixed resolution, more dimensions lower generalization and raise identification.
  chapter: dimensions
  criterion: Both changes have that sign under both distances.
  rules: {reproduced: p_s < 0 < p_i, not reproduced: p_s >= 0 or p_i <= 0}
  expected: reproduced

toy-reconstruction:
  paper: 1
  where: §4, Figure 4b
  says: Training on reconstruction improves identification, and Theorem 2 predicts where it stops.
  chapter: toy_model
  criterion: >-
    Identification gains, and by more than generalization does. The paper gives no tolerance for
    the prediction, so its error is reported and not graded.
  rules: {reproduced: p_i_low > 0 and p_i_low > p_s_high, not reproduced: p_i_high < p_s_low}
  expected: reproduced

toy-circle:
  paper: 1
  where: §4, Figures 4b and 7
  says: Training on similarity trades generalization for identification, along Proposition 1's curve.
  chapter: toy_model
  criterion: After its peak $p_S$ falls and $p_I$ rises, and the end is nearer Proposition 1 than Theorem 1.
  rules:
    reproduced: fall_low > 0 and rise_low > 0 and from_step_low > gap_high
    not reproduced: from_step_high < gap_low
  expected: reproduced

toy-segment:
  paper: 1
  where: §4, Figure 4b
  says: A segment generalizes less well than a circle.
  chapter: toy_model
  criterion: The circle's best $p_S$ is higher, paired by seed.
  rules: &positive {reproduced: effect_low > 0, not reproduced: effect_high < 0}
  expected: reproduced

toy-width:
  paper: 1
  where: A.8.1, Figure 8
  says: A wider hidden layer identifies better.
  chapter: toy_model
  criterion: The widest network ends with a higher $p_I$ than the narrowest, paired by seed.
  rules: *positive
  expected: reproduced

birds-tradeoff:
  paper: 1
  where: §5, Figures 5a and 10a to 10c
  says: In a CNN, raising $\alpha$ improves generalization and costs identification.
  chapter: birds
  criterion: >-
    On seen species, the best $p_S$ over all thresholds rises with $\alpha$ and the best $p_I$
    falls. Each seed gives one slope.
  rules:
    reproduced: p_s_low > 0 and p_i_high < 0
    not reproduced: p_s_high < 0 or p_i_low > 0
  expected: reproduced with stand-ins

birds-tree:
  paper: 1
  where: A.8.2, Figure 9
  says: With higher $\alpha$, feature distances follow the tree.
  chapter: birds
  criterion: The rank correlation of species' feature distances with the tree's rises with $\alpha$.
  rules: *positive
  expected: reproduced with stand-ins

birds-unseen:
  paper: 1
  where: A.8.2
  says: Higher $\alpha$ generalizes better to species that were never seen.
  chapter: birds
  criterion: On held-out species, the best $p_S$ rises with $\alpha$.
  rules: *positive
  expected: reproduced with stand-ins

birds-band:
  paper: 1
  where: A.8.2, Figure 10d
  says: In a narrow band of $\varepsilon$, a moderate $\alpha$ improves both scores over $\alpha = 0$.
  chapter: birds
  criterion: >-
    The pair of $\varepsilon$ and $\alpha$, below 0.8, whose smaller gain is largest is chosen on
    the other seeds. Both gains are positive on the seed that was left out.
  rules:
    reproduced: p_s_low > 0 and p_i_low > 0
    not reproduced: not stand_ins and (p_s_high < 0 or p_i_high < 0)
  expected: reproduced with stand-ins

birds-sizes:
  paper: 1
  where: A.8.2, Figure 10d
  says: For $\varepsilon$ from 30 to 50, $\alpha \ge 0.8$ gains up to 25% of $p_S$ and loses 10 to 20% of $p_I$.
  chapter: birds
  criterion: >-
    In that range the largest gain is from 20 to 30%, and the median loss from 10 to 20%. A raw
    $\varepsilon$ belongs to one network, so another network cannot test this, nor can weights
    whose $p_S$ peaks outside the paper's active range of 20 to 80.
  rules:
    not run: other_scale
    reproduced: 20 <= gain <= 30 and 10 <= loss <= 20
    not reproduced: not stand_ins
  expected: not run

years-falls:
  paper: 1
  where: §5, A.8.3, Figure 5b
  says: A language model's accuracy falls as the probe moves away from both years.
  chapter: llm_years
  criterion: &every >-
    Every model is more accurate near a reference than far from all of them. Stand-ins that fail
    leave the claim open.
  rules: &open
    reproduced: weakest_low > 0
    not reproduced: not stand_ins and weakest_high < 0
  expected: reproduced with stand-ins

years-scale:
  paper: 1
  where: Figure 5b
  says: The three language models have a resolution of about 70 to 80 years.
  chapter: llm_years
  criterion: For each of the paper's models, the interval of $1/\mu$ or of $\ln(1/\Delta)/\mu$ meets that range.
  rules:
    not run: stand_ins
    reproduced: meeting == models
    not reproduced: fitted == models
  expected: not run

capacity:
  paper: 1
  where: A.8.3, Figure 11
  says: Among $n$ years, identification is better than similarity, and similarity stays above $1/n$.
  chapter: llm_capacity
  criterion: Both differences, averaged over $n$, are positive for every model. Stand-ins that fail leave the claim open.
  rules: *open
  expected: inconclusive

capacity-models:
  paper: 1
  where: A.8.3, Figure 11
  says: Gemma has a narrower resolution for years than Qwen.
  chapter: llm_capacity
  criterion: &wider The intervals of $b$, fitted to identification, are apart in that order.
  rules: &ordered
    not run: not both
    reproduced: narrower_high < wider_low
    not reproduced: narrower_low > wider_high
  expected: not run

space:
  paper: 1
  where: §5, A.8.4, Figures 5c and 12
  says: A vision-language model finds the nearest shape only within a limited distance.
  chapter: vlm_space
  criterion: *every
  rules: *open
  expected: inconclusive

colour-capacity:
  paper: 1
  where: A.8.4, Figures 13 and 14a
  says: Identification of a colour falls with $n$ as Theorem 3 says.
  chapter: vlm_colour
  criterion: Every model identifies above chance, and Eq. 8 fits better than a constant does.
  rules:
    reproduced: weakest_low > 0 and worst_fit > 0
    not reproduced: not stand_ins and weakest_low > 0
  expected: inconclusive

colour-kernel:
  paper: 1
  where: A.8.4, Figure 14b
  says: The scores of wrong colours fall with hue distance.
  chapter: vlm_colour
  criterion: For every model, wrong options within 0.15 of the probe's hue get more probability than farther ones.
  rules: *open
  expected: inconclusive

colour-models:
  paper: 1
  where: A.8.4, Figure 14a
  says: Qwen has a narrower resolution for colour than Gemma.
  chapter: vlm_colour
  criterion: *wider
  rules: *ordered
  expected: not run

posterior:
  paper: 2
  where: §2.1, Eqs. 1, 2 and 4
  says: Summing over attributes gives a posterior over concepts, which can be written with RoA.
  chapter: visual_complexity
  criterion: SymPy reaches Eq. 1 and Eq. 4's second line from the joint distribution, and writes them with Eq. 2.
  rules: {derived: same, not reproduced: not same}
  expected: derived

proportional:
  paper: 2
  where: §2.1, Eqs. 3 and 4
  says: Eq. 3 is proportional to Eq. 2, and Eq. 4's third line to its second.
  chapter: visual_complexity
  criterion: Proportional quantities rank alike, so one exact case in which they do not is enough.
  rules: {not reproduced: reversals > 0}
  expected: not reproduced

complexity-order:
  paper: 2
  where: §2.2, Figure 3
  says: Visual complexity rises from LEGO through 2D-Geo, ACRE, AwA and Places to ImageNet.
  chapter: visual_complexity
  criterion: The sets' rank correlation with that order is positive, with an exact one-sided $p < 0.05$.
  rules:
    reproduced: p < 0.05
    not reproduced: not stand_ins and p >= 0.05
  expected: inconclusive

roa-describes:
  paper: 2
  where: §3.1, Figure 4c
  says: Models describe a concept with its attributes of high RoA.
  chapter: description_length
  criterion: Balanced description length is shorter in RoA's order than in a random one. Each usable set gives one point.
  rules: *positive
  expected: not reproduced

few-attributes:
  paper: 2
  where: §3.1, Figure 4b
  says: Every model's accuracy levels off with under 20% of its attributes.
  chapter: description_length
  criterion: For every usable network, the typical balanced description length is under 20% of the attributes.
  rules:
    reproduced: largest < 0.2
    not reproduced: not stand_ins and largest >= 0.2
  expected: inconclusive

above-full:
  paper: 2
  where: §3.1, Figure 4b
  says: Most models are more accurate with under 5% of their attributes than with all.
  chapter: description_length
  criterion: That holds for the balanced accuracy of most usable sets.
  rules: {reproduced: balanced > sets / 2, not reproduced: sets >= 3 and balanced == 0}
  expected: not reproduced

inverted-u:
  paper: 2
  where: §3.1, Figures 2, 4a and 4d
  says: Description length is an inverted U in visual complexity.
  chapter: description_length
  criterion: >-
    In one of the two graded families, the two-lines test on log balanced length finds an inverted
    U with both $p < 0.025$, and neither has an upright one. Such sets cannot refute the claim.
  rules: {reproduced: inverted > 0 and upright == 0}
  expected: inconclusive

similarity-falls:
  paper: 2
  where: §3.2, Figure 5a
  says: Generalizing by similarity gets worse as description length grows.
  chapter: rules_and_similarity
  criterion: &related >-
    Over the usable sets, one point each, the correlation has that sign with $p < 0.05$, both with
    and without the model that was trained on the test's domain.
  rules: &correlated
    reproduced: r > 0 and p < 0.05 and r_away > 0 and p_away < 0.05
    not reproduced: r < 0 and p < 0.05 and r_away < 0 and p_away < 0.05
  expected: inconclusive

rules-rise:
  paper: 2
  where: §3.2, Figure 5b
  says: Generalizing by rule gets better as description length grows.
  chapter: rules_and_similarity
  criterion: *related
  rules: *correlated
  expected: inconclusive

winners:
  paper: 2
  where: §3.2, Figures 5a and 5b
  says: The ImageNet model is best at similarity, and the ACRE model at rules.
  chapter: rules_and_similarity
  criterion: A set of photographs wins the first test, and the rendered objects win the second.
  rules:
    reproduced: photographs_win and objects_win
    not reproduced: not stand_ins
  expected: reproduced with stand-ins

visual-unrelated:
  paper: 2
  where: §3.2, Figures 5c and 5d
  says: Neither kind of generalization is related to visual complexity.
  chapter: rules_and_similarity
  criterion: A correlation with $p < 0.025$ in either test speaks against it. Six sets cannot show that there is none.
  rules: {not reproduced: p < 0.025}
  expected: not reproduced

printed-correlations:
  paper: 2
  where: §3.2, C.2
  says: The two correlations are $r = 0.68$ with $p < 0.01$, and $r = -0.48$ with $p < 0.05$.
  chapter: rules_and_similarity
  criterion: The four points that C.2 prints for each give both values of $r$ within 0.05, and both bounds on $p$.
  rules:
    reproduced: error < 0.05 and p_rules < 0.01 and p_similarity < 0.05
    not reproduced: error >= 0.05 or p_rules >= 0.01 or p_similarity >= 0.05
  expected: not reproduced

hierarchy:
  paper: 2
  where: §3.3, Figure 6
  says: Similarity shifts to rules from superordinate concepts to subordinate ones.
  chapter: rules_and_similarity
  criterion: >-
    The paper ties rules to long descriptions, so species of one family should need longer ones
    than families do. Each draw of the birds gives one difference.
  rules: *positive
  expected: not reproduced

unseen-concepts:
  paper: 2
  where: §3.2, Figures 7 and A4
  says: RoA finds representative attributes for concepts that a model never saw.
  chapter: rules_and_similarity
  criterion: On fresh images, a concept's top attribute has its highest RoA for that concept more often than by chance.
  rules: {reproduced: p < 0.05}
  expected: reproduced with stand-ins

converges:
  paper: 2
  where: E.1, Figure A3
  says: Generalization is stable once training has converged.
  chapter: rules_and_similarity
  criterion: The scores change less from the last stored epoch but one to the end than they did before it. Each set gives one point.
  rules: *positive
  expected: reproduced with stand-ins

human-study:
  paper: 2
  where: D.3, Table A1, Figure A1
  says: Crowd workers validated the image pairs and quadruples of the generalization tests.
  why_not: The book has neither those images nor those judgments. Peterson's ratings and rendered objects stand in.
  expected: not run
