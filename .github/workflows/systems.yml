# What .ci/run cannot do on Linux: build and run the unit tests on the other two systems.
name: systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  unit-tests:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build ./...
      - run: go vet ./...
      - run: go test -short ./...
      - run: go run ./cmd/perch ls --json
      - name: Build, sign, install and start perch.app
        if: runner.os == 'macOS'
        run: |
          PERCH_BIN="$RUNNER_TEMP/bin" packaging/macos/install
          "$RUNNER_TEMP/bin/perch" ls
      # Nobody is there to allow notifications, so that one line may fail.
      - name: Try each ability in the running app
        if: runner.os == 'macOS'
        run: |
          "$RUNNER_TEMP/bin/perch" doctor --live --json >live.json || true
          jq . live.json
          jq -e '[.findings[] | select(.status == "failed" and .name != "notification")] == []' live.json
      - name: Show the log
        if: runner.os == 'macOS' && failure()
        run: cat ~/.local/state/perch/perch.log
