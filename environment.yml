# conda env create -f environment.yml, from the root of a clone. This takes torch's CPU build.
name: semres
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - jupyter-book>=1.0.4,<2
  - jupytext
  - papermill>=2.6
  - numpy>=2
  - scipy>=1.13
  - sympy>=1.13
  - numba>=0.60
  - pytorch-cpu>=2.6
  - torchvision>=0.21
  - seaborn
  - pip
  - pip:
      - --editable .
