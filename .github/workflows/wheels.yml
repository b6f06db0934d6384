# Builds and tests on macOS, and makes the wheels. .ci/run is the whole check, on Linux.
name: macOS and wheels
on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./run train --config configs/royal_family.json
      # The other tests drive the programs with Linux's tools, or look into /proc.
      - run: ./run test --tests-regex '^(nn|models|laws)/' --exclude-regex 'machine|sources'

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
        python: ["3.10", "3.11", "3.12"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: tests/python/try_wheel.sh "$(./run wheel ${{ matrix.python }})" ${{ matrix.python }}
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}-${{ matrix.python }}
          path: dist/*.whl
