name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  LANESMITH_VECTORS: ${{ github.workspace }}/../vectors

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      # They are not in the repository, and the tests fail without them. See docs/design/development.md.
      - name: Fetch the test vectors
        if: vars.VECTORS_URL != ''
        env:
          VECTORS_URL: ${{ vars.VECTORS_URL }}
        run: |
          mkdir -p "$LANESMITH_VECTORS"
          curl --fail --silent --show-error --location --output "$RUNNER_TEMP/vectors.tar.gz" \
            "$VECTORS_URL"
          tar -xzf "$RUNNER_TEMP/vectors.tar.gz" -C "$LANESMITH_VECTORS"

      - name: Run everything
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Test the report in a browser
        if: matrix.os == 'ubuntu-24.04'
        run: make test-browser

      - if: runner.os == 'macOS'
        uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # The other tests need qemu's user mode, ELF tools or llvm-mca, which macOS lacks.
      - name: Run what does not need Linux
        if: runner.os == 'macOS'
        run: |
          python -m pip install '.[all,dev]'
          make lib-host
          cc -pthread -Ic_wrapper/include c_wrapper/examples/sign_file.c \
            build/host/liblanesmith.a -o sign_file
          ./sign_file README.md
          lanesmith check --skip assemblers kernels/*/*.S
          pytest tests/algorithms tests/cores tests/ir tests/passes \
            --ignore tests/passes/test_random_assembly.py --ignore tests/cores/test_against_llvm.py
