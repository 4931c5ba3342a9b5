name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The whole suite, with the rehearsal and Wine in full. It needs Debian and root, and isolates the real clients.
  check:
    runs-on: ubuntu-latest
    container:
      image: node:20-bookworm
      options: --privileged
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$PWD" && .ci/run --full

  build:
    # Only on a Mac does `deno compile` sign the binary for Intel Macs.
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - name: Check that the tag is the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - run: mkdir -p dist/release && npm pack --pack-destination dist/release
      - run: deno task release --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/latest/download/install.sh"
      - run: cd dist/release && shasum -a 256 pare-*.tgz >> SHA256SUMS
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/release

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        # Linux x64 and arm64, macOS arm64, Windows x64.
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    env:
      PARE_INSTALL_DIR: ${{ github.workspace }}/dist/installed
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - name: Install with install.sh, then let pare replace itself
        if: runner.os != 'Windows'
        run: |
          export PARE_INSTALLER_URL="file://$PWD/dist/release/install.sh"
          sh dist/release/install.sh
          PARE_INSTALL_DIR='' dist/installed/pare update
          echo "PARE_BIN=dist/installed/pare" >> "$GITHUB_ENV"
      - name: Install with install.ps1, then let pare replace itself
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          "PARE_BIN=dist/installed/pare.exe" >> $env:GITHUB_ENV
          $env:PARE_INSTALLER_URL = ([uri]"$PWD/dist/release/install.ps1").AbsoluteUri
          dist/release/install.ps1
          $env:PARE_INSTALL_DIR = ''
          dist/installed/pare.exe update
      - run: deno task test --end-to-end
      - name: Test the binary for Intel Macs under Rosetta, as GitHub's last Intel runner ends in August 2027
        if: runner.os == 'macOS'
        run: |
          arch -x86_64 /usr/bin/true || sudo softwareupdate --install-rosetta --agree-to-license
          mkdir dist/intel && tar -xzf dist/release/pare-*-macos-x64.tar.gz -C dist/intel
          codesign --verify dist/intel/pare
          PARE_BIN=dist/intel/pare deno task test --end-to-end

  publish:
    needs: [check, test]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Publish. A version such as 1.0.0-rc.1 does not become the latest
        run: |
          if [[ $GITHUB_REF_NAME == *-* ]]; then prerelease=true; else prerelease=false; fi
          gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes \
            --prerelease="$prerelease"
        env:
          GH_TOKEN: ${{ github.token }}
