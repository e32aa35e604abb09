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
    timeout-minutes: 80
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: make install TORCH=cpu # the CUDA build would nearly fill the runner's disk
        env:
          PIP_CONSTRAINT: constraints.txt
      - run: make lint
      - name: Build the book, and check its pages and verdicts
        run: make check-site
      - name: Run the tests that need no data
        run: make test
      - name: Add the analysis of the authors' published trials
        continue-on-error: true # a failure leaves the site that was built above
        timeout-minutes: 20
        run: |
          .venv/bin/semres data fetch vlm-trials
          for chapter in vlm_space vlm_colour; do
            .venv/bin/semres run "$chapter" --profile published || rm -rf "_runs/results/$chapter"
          done
          .venv/bin/semres build --results _runs
      - uses: actions/upload-artifact@v7
        with:
          name: figures
          path: _build/figures
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/html/_downloads
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  core:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # pip clones this checkout
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make check-core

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
        uses: actions/deploy-pages@v5

  # Colab opens only .ipynb files that are in a repository. This branch holds nothing else.
  colab:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v7
        with:
          name: notebooks
          path: ${{ runner.temp }}/notebooks
      - run: |
          git switch --orphan colab-notebooks
          cp "$RUNNER_TEMP"/notebooks/*/*.ipynb .
          git add --force ./*.ipynb
          git -c user.name=semres -c user.email=semres@localhost commit -m "Notebooks of $GITHUB_SHA"
          git push --force origin colab-notebooks
