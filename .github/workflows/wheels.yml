name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v5
      - uses: pypa/cibuildwheel@v4.4.0
        env:
          CIBW_BUILD: cp315-*
          CIBW_SKIP: "*-musllinux_*"
          CIBW_ARCHS: auto64
          # A failed compilation leaves a working but slow package, which must not become a wheel.
          CIBW_TEST_COMMAND: >-
            python -c "from engine.kernel import is_compiled; assert is_compiled()"
            && naga verify
      - uses: actions/upload-artifact@v5
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v5
        with:
          name: source
          path: dist/*.tar.gz
