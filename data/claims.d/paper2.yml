posterior:
  paper: 2
  where: §2.1, Eqs. 1, 2 and 4
  says: Summing over attributes gives a posterior over concepts, which can be written with RoA.
  chapter: visual_complexity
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
  criterion: >-
    Calibrated description length is shorter in RoA's order than in a random one. Each set gives
    one point, from both of its networks.
  rules: {reproduced: shorter_low > 0, not reproduced: shorter_high < 0}
  set_after_results: true
  expected: inconclusive

few-attributes:
  paper: 2
  where: §3.1, Figure 4b
  says: Every model's accuracy levels off with under 20% of its attributes.
  chapter: description_length
  criterion: For every usable network, the typical calibrated length is under 20% of the attributes.
  rules: {reproduced: largest_share < 0.2, not reproduced: largest_share >= 0.2}
  set_after_results: true
  expected: inconclusive

above-full:
  paper: 2
  where: §3.1, Figure 4b
  says: Most models are more accurate with under 5% of their attributes than with all.
  chapter: description_length
  criterion: That holds for more than half of the usable networks, by the paper's accuracy. The calibrated one must agree.
  rules: {reproduced: above > networks / 2, not reproduced: networks >= 3 and above == 0}
  set_after_results: true
  expected: inconclusive

early-gains:
  paper: 2
  where: §3.1, Figure 4c
  says: The first few attributes add more accuracy for LEGO and ImageNet than for ACRE and Places.
  chapter: description_length
  criterion: >-
    By the paper's accuracy, both of the first pair gain more from 1 to 4 attributes than either of
    the second pair gains from 1 to 10.
  rules: {reproduced: ends > middle, not reproduced: ends <= middle}
  set_after_results: true
  expected: inconclusive

inverted-u:
  paper: 2
  where: §3.1, Figures 2, 4a and 4d
  says: Description length is an inverted U in visual complexity.
  chapter: description_length
  criterion: >-
    In one of two families of generated sets, the two-lines test on log calibrated length, with
    accuracy held fixed, finds an inverted U with both $p < 0.025$, and neither has an upright one.
    An upright U with no inverted one goes against it.
  rules:
    reproduced: peaked > 0 and dipped == 0
    not reproduced: dipped > 0 and peaked == 0
  power: >-
    With 100 sets that scatter by 0.4 in log length, a U of height 1 is found more than nine times
    in ten. The paper's is about 4 high.
  expected: inconclusive

similarity-falls:
  paper: 2
  where: §3.2, Figure 5a
  says: Generalizing by similarity gets worse as description length grows.
  chapter: one_domain
  criterion: &related >-
    Over all usable networks, with the domain and the accuracy held fixed, the 95% interval of the
    correlation has that sign. One of the other sign goes against it.
  rules: {reproduced: partial_high < 0, not reproduced: partial_low > 0}
  power: &correlation_power 60 networks find the weaker of the paper's correlations, 0.48, more than nine times in ten.
  expected: inconclusive

rules-rise:
  paper: 2
  where: §3.2, Figure 5b
  says: Generalizing by rule gets better as description length grows.
  chapter: one_domain
  criterion: *related
  rules: {reproduced: partial_low > 0, not reproduced: partial_high < 0}
  power: *correlation_power
  expected: inconclusive

winners:
  paper: 2
  where: §3.2, Figure 5a
  says: The ImageNet model is best at similarity.
  chapter: rules_and_similarity
  criterion: &lead >-
    Among the usable networks for the paper's four sets, its lead over the best of the others is
    positive, with a 95% interval over seeds.
  rules: &leads {reproduced: lead_low > 0, not reproduced: lead_high < 0}
  set_after_results: true
  expected: inconclusive

rules-winner:
  paper: 2
  where: §3.2, Figure 5b
  says: The ACRE model is best at rules.
  chapter: rules_and_similarity
  criterion: *lead
  rules: *leads
  set_after_results: true
  expected: inconclusive

lego-ahead:
  paper: 2
  where: §3.2, Figure 5a
  says: The LEGO model is better at similarity than those for 2D-Geo and ACRE.
  chapter: rules_and_similarity
  criterion: Its lead over the better of the two, if usable, is positive, with a 95% interval over seeds.
  rules: *leads
  set_after_results: true
  expected: inconclusive

visual-unrelated:
  paper: 2
  where: §3.2, Figure 5c
  says: Generalizing by similarity is not correlated with visual complexity.
  chapter: rules_and_similarity
  criterion: &unrelated >-
    Over the usable sets, the 95% interval of the correlation lies within ±0.5, about the size of
    those that the paper counts as relations. Failing that, one that excludes 0 goes against it.
  rules: &equivalent
    reproduced: -0.5 < linear_low and linear_high < 0.5
    not reproduced: linear_low > 0 or linear_high < 0
  set_after_results: true
  expected: inconclusive

rules-unrelated:
  paper: 2
  where: §3.2, Figure 5d
  says: Generalizing by rule is not correlated with visual complexity.
  chapter: rules_and_similarity
  criterion: *unrelated
  rules: *equivalent
  set_after_results: true
  expected: inconclusive

similarity-u:
  paper: 2
  where: C.3, Figure 5c
  says: Generalizing by similarity is a U in visual complexity.
  chapter: rules_and_similarity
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
  chapter: new_concepts
  criterion: >-
    A rule's advantage over similarity, in predicting a new concept from three known ones, is
    greater among species of one family than among families. Each family gives one difference.
  rules: {reproduced: shift_low > 0, not reproduced: shift_high < 0}
  power: Ten families find a shift as large as its spread between families about four times in five.
  expected: inconclusive
  plain: Bird species show no clear shift towards rules, compared with their families.
  caveat: The measure is ours, built on the definitions of §2.1. The paper's narrow concepts cross simple traits, and species need not.

unseen-concepts:
  paper: 2
  where: §3.2, Figures 7 and A4
  says: RoA finds representative attributes for concepts that a model never saw.
  chapter: new_concepts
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

human-study: null
