site_name: Cantelli
site_description: How often can a classifier be wrong, given only means and covariances?
use_directory_urls: false  # so that the site opens from a folder

theme:
  font: false  # nothing is fetched
  features: [navigation.sections, content.code.copy]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            # Parameters are described only where their names and types don't say it all.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_source: false
            filters: ["!^_"]

nav:
  - index.md
  - With rows:
      - audit.md
      - models.md
      - report.md
      - classifier.md
  - With moments:
      - published.md
      - false-alarms.md
      - decisions.md
      - summaries.md
      - library.md
      - univariate.md
  - Reference:
      - command-line.md
      - tables.md
      - moments-file.md
      - api.md
  - Background:
      - limits.md
      - methods.md
      - papers.md
      - benchmarks.md
      - architecture.md
