name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Install the tools, and let the real clients be isolated without root
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y fish jq tmux zsh
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: deno fmt --check && deno lint && deno task check
      - run: deno task test
