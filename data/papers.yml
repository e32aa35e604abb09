# Each paper's figures, tables and formal statements, in the order of its text, for the pages
# "figure by figure". An entry's verdicts are those of the claims whose `where` names it. Its
# counterpart is the figure whose key has its number (`figure_5b`), or whose caption begins "After
# Figure 5b", or else the place that shows those claims.
#
#   shows     what the paper has there, in our words
#   differs   how the book's counterpart differs from it
#   why_none  the reason that the book has no counterpart, in place of `differs`
#   ours      CHAPTER#PLACE, if the counterpart is no figure; PLACE is written as a claim's `shown_in`

1:
  Figure 1a:
    shows: The choice between two items as the probe moves, with and without a finite resolution.
    differs: We chose the decay length and the resolution, and draw a cut-off and a floor apart.
  Figure 1b:
    shows: The step kernel.
    differs: It is the last panel, with the choice that follows from it.
  Definition 1:
    shows: The constant similarity function, which has a resolution and a noise.
    differs: The same, under the name *step kernel*.
    ours: introduction#resolution
  Theorem 1:
    shows: Both scores of the step kernel, for two items and no noise.
    differs: SymPy derives it, apart from two steps in prose, and a simulation checks it in four spaces.
    ours: theorem_1#derivation
  Theorem 2:
    shows: The same with noise.
    differs: SymPy derives it, and a simulation checks it in four spaces.
    ours: theorem_2#derivation
  Figure 2a:
    shows: The curve of the two scores in a homogeneous space, and what noise does to it.
    differs: The same formulas at noise levels that we chose, with a second panel against ball mass.
  Figure 2b:
    shows: What an uneven space costs in generalization.
    differs: We take the variance from four real spaces, two of them uneven.
  Figure 3a:
    shows: The curve for several numbers of items.
    differs: The same formulas, for 2 to 30 items, with each curve's peak marked.
  Figure 3b:
    shows: The path of the two scores as items are added at a fixed resolution.
    differs: It is the last panel, and goes up to 1,000 items.
  Figure 3c:
    shows: Each score against the number of items.
    differs: They are the first two panels, with chance and the line $1/(bn)$ added.
  Theorem 3:
    shows: Both scores for any number of items.
    differs: SymPy derives it for symbolic $n$, and a simulation checks it in four spaces.
    ours: theorem_3#derivation
  Figure 4a:
    shows: A diagram of the toy network.
    differs: The network is a line of code, which the runs call.
    ours: toy_model#the-network
  Figure 4b:
    shows: The toy network's scores through training, with insets of the similarity that it learns.
    differs: >-
      We run both the settings of the paper's text and those of its released code, and score each epoch
      exactly. The insets are the next figure.
  Proposition 1:
    shows: Both scores of a linearly decaying kernel on a circle.
    differs: SymPy derives it. A simulation confirms it on the circle, and departs from it in three other spaces.
    ours: proposition_1#derivation
  Figure 5a:
    shows: A ResNet-50 that is fine-tuned on birds trades naming their species against judging their kinship.
    differs: The same weights and recipe, with crops of half the species, another dated tree, and four values of $\alpha$.
  Figure 5b:
    shows: How often three language models tell which of two years is nearer to a third.
    differs: Smaller models answer the same question, in fewer trials. A second design tells distance from matching digits.
  Figure 5c:
    shows: Maps of how often two vision-language models name the shape that is nearest to a cross.
    differs: A much smaller model takes their place, and gets a map only if it beats chance.
  Lemma 1:
    shows: Two items are almost never equally near to the probe.
    differs: It is argued in prose, and has no verdict of its own.
    ours: theorem_1#derivation
  Lemma 2:
    shows: An identity between two sums, which Theorem 3 needs.
    differs: SymPy proves it by a recurrence, where the paper compares generating functions.
    ours: theorem_3#lemma-2-for-every-n
  Figure 6:
    shows: Linear decay on a torus, as dimensions are added.
    differs: We score thin shells of the torus exactly, and check that by simulation.
  Figure 7:
    shows: The true distances, and the toy network's similarities through training.
    differs: The same, for our first seed.
  Figure 8:
    shows: The toy network's scores through training, at several widths.
    differs: The paper's text does not give its widths, so we chose three.
  Figure 9:
    shows: The birds' kinship, beside the network's similarities as $\alpha$ grows.
    differs: We show distances, for the network of Figure 5a.
  Figure 10a:
    shows: The bird network's two scores as its threshold moves, for each $\alpha$.
    differs: One figure stands for this and for Figure 5a.
  Figure 10b:
    shows: Each score against $\alpha$ and the threshold.
    differs: We draw a curve for each $\alpha$, against the threshold and against ball mass.
  Figure 10c:
    shows: The bird network's scores through training.
    differs: We take each score at its best threshold, for the network of Figure 5a.
  Figure 10d:
    shows: The change of each score from $\alpha = 0$, in per cent.
    differs: We compare at equal ball mass as well as at equal thresholds.
  Figure 11:
    shows: Both scores of three language models, against the number of years in the question.
    differs: Smaller models answer, on fewer and shorter lists, and Theorem 3 is fitted to them.
  Figure 12:
    shows: Images of the task of Figure 5c.
    differs: We draw them afresh, with the sizes and places of the authors' trials.
  Figure 13:
    shows: Images of lettered squares, among which a model must pick out a colour.
    differs: We draw them afresh, from the paper's description.
  Figure 14a:
    shows: Both scores of two vision-language models, against the number of colours.
    differs: >-
      Our small model is at chance, so the figure shows an attention head that we trained on the tasks.
      It decides nothing about the paper's models.
  Figure 14b:
    shows: The scores that those models give to wrong colours, against hue distance.
    differs: Again our trained head, and shares of the probability where the paper has logits.

2:
  Figure 1:
    shows: A ball, a canteen and a dog, each described by examples or by rules.
    why_none: It illustrates the question, and holds no result.
  Figure 2:
    shows: A sketch of the thesis, that concepts of middling complexity have the longest descriptions, and generalize by rules.
    why_none: It holds no data. Figures 4 and 5 test its parts.
  Figure 3:
    shows: The visual complexity of six image sets.
    differs: It has the entropy of the authors' code, in bits, for samples of LEGO and 2D-Geo and stand-ins for the other four sets.
  Figure 4a:
    shows: The description length of each image set.
    differs: The length of the authors' code, for smaller stand-ins in frozen networks, beside one that counts false alarms too.
  Figure 4b:
    shows: Accuracy against the share of attributes that are kept.
    differs: The stand-ins of Figure 4a, with false alarms and a calibrated accuracy beside the paper's accuracy.
  Figure 4c:
    shows: The accuracy that the first few attributes add.
    differs: The stand-ins of Figure 4a, with intervals over seeds.
  Figure 4d:
    shows: Description length as an inverted U in visual complexity.
    differs: The stand-ins of Figure 4a. A further figure tests the U at equal width and number of classes.
  Figure 5a:
    shows: How well four networks generalize by similarity.
    differs: Small networks for the three synthetic sets, and a pretrained one for ImageNet. People's ratings of other pictures are the truth.
  Figure 5b:
    shows: How well they generalize by rule.
    differs: The networks of Figure 5a, on analogies among 48 objects that we render.
  Figure 5c:
    shows: Generalizing by similarity, against visual complexity.
    differs: The stand-ins of Figure 5a.
  Figure 5d:
    shows: Generalizing by rule, against visual complexity.
    differs: The stand-ins of Figure 5b.
  Figure 6:
    shows: Examples of similarity and of rules, among broad and narrow concepts.
    differs: We give scores in place of examples, for shapes against pairs of colour and shape.
  Figure 7:
    shows: Each concept's RoA for every concept's top attribute, mostly for concepts that the network never saw.
    differs: Our rendered objects, in a pretrained ResNet-50.
  Figure A1:
    shows: The screen on which crowd workers checked the tests' images.
    why_none: The book ran no study with people.
  Figure A2:
    shows: Examples of the six image sets.
    why_none: The book shows no images of other people's data sets.
  Table A1:
    shows: The make-up of the sets on which generalization was tested.
    why_none: It describes the paper's own test sets, which the book does not have.
  Figure A3:
    shows: Generalization against the epochs of training.
    differs: Small networks on two domains, at a constant learning rate.
  Figure A4:
    shows: Larger views of the matrix of Figure 7.
    differs: One figure stands for this and for Figure 7.
