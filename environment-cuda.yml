# As environment.yml, with the CUDA build of torch. It needs an NVIDIA driver.
name: semres-cuda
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
  - pytorch-gpu>=2.4
  - torchvision
  - seaborn
  - pip
  - pip:
      - --editable .
