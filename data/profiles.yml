# A profile is a set of papermill parameters for each notebook. What it omits keeps its default.
default: {}

smoke:
  theorem_1: {trials: 5000}
  theorem_2: {trials: 5000}
  theorem_3: {trials: 5000}
  proposition_1: {trials: 5000}
  toy_model: {seeds: 2, epochs: 20}
  dimensions: {most: 3, trials: 5000}
  any_kernel: {trials: 5000}
  frontier: {n: [2, 4], starts: 2, seeds: 1, epochs: 20}
  people: {source: run, models: [timm/resnet18.a1_in1k], images: 16, shuffles: 2}

cpu:
  people: {source: run}

paper:
  people: {source: run}  # the paper has no such experiment, so this is the recorded size
