name: CI
on:
  push:
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # .ci/run needs root, and the tables were checked against Debian 12's programs.
      image: python:3.11-bookworm
      # Tests end groups of processes, and something must reap them.
      options: --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let root use the runner's checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
