# People's agents update themselves every few days. This tries whatever is newest, and fails when perch has lost an ability.
name: newest agents

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  abilities:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Let bubblewrap make a sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Try each ability on the newest versions
        shell: bash
        run: tests/abilities/run | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
