# Builds and tests graft from conda-forge alone; see docs/development.md.
name: graft
channels:
  - conda-forge
  - nodefaults
dependencies:
  # To build
  - gcc=14
  - gxx=14
  - cmake>=3.25
  - ninja
  - ccache
  - libboost-devel>=1.81
  - tbb-devel
  - fmt
  - cli11
  - yaml-cpp
  - nlohmann_json
  - cadical
  - libz3
  - isl
  - llvmdev=19
  - zlib
  - zstd
  # To run; clang must have the version of llvmdev
  - clang=19
  - mlir=19
  - graphviz
  - make
  - verilator
  - yosys
  # For Python
  - python>=3.10
  - pip
  - pybind11
  - scikit-build-core
  - numpy
  - matplotlib-base
  - pandas
  # To test
  - doctest
  - iverilog
  - slang-verilog
  - nvim
  - parallel
