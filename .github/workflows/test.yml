name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: actions/setup-go@v5
        with:
          go-version-file: examples/stock/go.mod
          cache: false
      # The judges of cram files. They need a POSIX shell.
      - if: runner.os != 'Windows'
        run: pipx install cram==0.7 && pipx install prysk==0.20.0
      - run: npm ci
      # With CI unset, a test that needs Loop's fixtures or a missing program is skipped with its reason.
      - run: env -u CI ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm test
