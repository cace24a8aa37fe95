# conda env create -f environment.yml
name: ad-lesson
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - ipykernel>=7.4
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbconvert-core>=7.16.6
  - nh3>=0.3
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=10.3
  - psutil>=5.7
  - python-calamine>=0.3
  - scikit-learn>=1.5
  - scipy>=1.13
  - threadpoolctl>=3.1
  - nbval
  - pytest-timeout
  - pip
  - pip:
      - -e .[jax]
