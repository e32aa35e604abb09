name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: make install
        env:
          PIP_CONSTRAINT: constraints.txt
      - run: make lint
      - name: Build the book, and check its pages and verdicts
        run: make check-site
      - name: Run the tests that need no data
        run: make test
      - uses: actions/upload-artifact@v4
        with:
          name: figures
          path: _build/figures
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
