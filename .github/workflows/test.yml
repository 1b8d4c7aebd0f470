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
      # The tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - if: runner.os != 'Windows'
        uses: actions/setup-go@v5
        with:
          go-version-file: examples/stock/go.mod
          cache: false
      # The judges of cram files. They need a POSIX shell.
      - if: runner.os != 'Windows'
        run: pipx install cram==0.7 && pipx install prysk==0.20.0
      # Chrome is on the runner already. AppArmor would refuse the isolated network.
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update --quiet
          sudo apt-get install --yes --quiet --no-install-recommends \
            ffmpeg xdotool xvfb x11-apps tk less nano lcov fonts-dejavu-core \
            python3-requests python3-httpx python3-coverage
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'macOS'
        run: echo "RETAKE_TEST_BROWSER=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >>"$GITHUB_ENV"
      - run: npm ci
      # With CI unset, a test that needs Loop's fixtures, Wine or another missing program is skipped with its reason.
      - if: runner.os != 'Windows'
        run: env -u CI ${{ runner.os == 'Linux' && 'xvfb-run --auto-servernum' || '' }} npm test
      - if: runner.os == 'Linux'
        run: env -u CI xvfb-run --auto-servernum npm run test:long
      # The other tests start a POSIX shell. These are the ones that .ci/run runs under Wine.
      - if: runner.os == 'Windows'
        run: npm run package && env -u CI npx mocha "test/os/windows/*.test.ts"
