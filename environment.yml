# PyTorch comes from pip, as conda-forge has no build of it for Python 3.15.
name: tbmbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  - pip:
      - -e .
