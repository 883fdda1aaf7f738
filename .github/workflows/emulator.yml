# Runs the conformance suite and every gate of the sample apps on a real emulator.
name: Emulator

on:
  workflow_dispatch:
  pull_request:
    paths:
      - .github/workflows/emulator.yml
      - android_sdk_kotlin/**
      - espressogym/control/**
      - espressogym/device/**
      - espressogym/qualify/**
      - espressogym/runtime/**

permissions:
  contents: read

jobs:
  samples:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        api-level: [34, 35]
    env:
      # The runner is disposable, and Ubuntu forbids the user namespaces that confinement needs.
      ESPRESSOGYM_TRUST: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install EspressoGym
        run: python -m pip install .

      - name: Allow KVM
        run: sudo chmod 666 /dev/kvm

      - name: Check the emulator and mint the samples on it
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api-level }}
          target: google_apis
          arch: x86_64
          profile: pixel_6
          # The action runs each line in a shell of its own.
          script: |
            espressogym device check emulator-5554
            espressogym mint android_sdk_kotlin/samples --only 'notes/*' --only 'shopping/*' --serial emulator-5554 --out minted --json > minted.json
            espressogym device check emulator-5554 --case "$(jq -r 'first(.cases[] | .config_path // empty)' minted.json)"

      - name: Require every case to qualify
        run: jq --exit-status '.cases | length > 0 and all(.status == "qualified")' minted.json

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: minted-api-${{ matrix.api-level }}
          path: minted.json
