format: jb-book
root: index
parts:
  - caption: The tradeoff
    chapters:
      - file: notebooks/introduction
      - file: notebooks/theorem_1
      - file: notebooks/theorem_2
      - file: notebooks/theorem_3
      - file: notebooks/proposition_1
      - file: notebooks/toy_model
  - caption: Guide
    chapters:
      - file: guide/running
      - file: guide/scoring
      - file: guide/benchmarks
      - file: guide/architecture
      - file: api
