# A profile is a set of papermill parameters for each notebook. What it omits keeps its default.
default: {}

smoke:
  theorem_1: {trials: 5000}
  theorem_2: {trials: 5000}
  theorem_3: {trials: 5000}
  proposition_1: {trials: 5000}
  toy_model: {seeds: 2, epochs: 20}

cpu: {}

paper: {}
