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
  birds:
    {source: run, trains: all, second: head, species: 8, photographs: 10, size: 64, second_size: 64,
     alphas: [0, 1], seeds: [42, 43], epochs: 1, second_epochs: 2, batch: 8, accumulate: 2, optimiser: sgd}

cpu:
  birds: {source: run}
  people: {source: run}

paper:
  birds:
    {source: run, needs_gpu: true, trains: all, second: none, size: 224, batch: 8, accumulate: 4, optimiser: sgd}
  people: {source: run}  # the paper has no such experiment, so this is the recorded size
