# Test and build every change, and publish the default branch. See book/guide/publishing.md.
name: book

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: book-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # The runners have no GPU, and PyTorch's CPU build is several GB smaller.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Make sure that the browser tests will not be skipped
        run: chromium --version
      - run: make lint test

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Reuse fits and executed chapters, where nothing that decides them has changed
        uses: actions/cache@v5
        with:
          path: |
            ~/.cache/tbmbook/cache
            _build/tbmbook-work/chapters
          key: book-${{ hashFiles('constraints.txt') }}-${{ github.sha }}
          restore-keys: book-${{ hashFiles('constraints.txt') }}-
      - run: make book
        env:
          TBMBOOK_REPOSITORY: https://github.com/${{ github.repository }}@${{ github.sha }}
      - uses: actions/upload-artifact@v7
        with:
          name: site
          path: _build/html
          include-hidden-files: true
          retention-days: 7

  publish:
    needs: [test, build]
    if: >-
      github.event_name != 'pull_request'
      && github.ref_name == github.event.repository.default_branch
      && vars.PUBLISH_BY_HAND != 'true'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: site
          path: _build/html
      - name: Put the site on the branch gh-pages, where Colab finds its notebooks
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          .github/publish

  deploy:
    needs: publish
    permissions:
      contents: read
      pages: write
      id-token: write
    uses: ./.github/workflows/pages.yml
