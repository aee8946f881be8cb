site_name: nodelabel
use_directory_urls: false  # so that the site also works from a folder, without a server
hooks: [docs/site_pages.py]
exclude_docs: |
  *.py
  __pycache__/
validation:
  omitted_files: warn
  anchors: warn
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
plugins: [search]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}
nav:
  - Home: index.md
  - How to:
      - how-to/edge-list.md
      - how-to/customers.md
      - how-to/mailbox.md
      - how-to/rare-target.md
      - how-to/topics-and-numbers.md
      - how-to/daily-run.md
      - how-to/news.md
      - how-to/own-predictor.md
  - The answers: [trust.md, labels.md, ranking.md, saved-models.md, reports.md, limits.md]
  - Input: [tables.md, databases.md, graph-files.md, logs.md, news.md, spark.md]
  - Methods: [auto.md, methods.md, trees.md, latent.md, compare.md]
  - Reference: [glossary.md, cli.md, api.md, sklearn.md]
  - Results: [benchmarks.md, results.md]
  - The project: [architecture.md, CONTRIBUTING.md, CHANGELOG.md]
