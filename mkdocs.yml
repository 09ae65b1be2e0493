site_name: shandy
theme:
  name: material
  font: false
  palette:
    primary: white
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            extensions: [scripts/live_docstrings.py]
            heading_level: 3
            members: [pick, reasons, compare, to_frame, to_altair, save]
            merge_init_into_class: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
nav:
  - index.md
  - explorer.md
  - Methods: [lime.md, flip.md, ice.md, ale.md, judging.md, comparing.md]
  - Data: [tables.md, sequences.md, images.md, text.md]
  - Models: [models.md, costly.md]
  - sharing.md
  - performance.md
  - migrating.md
  - troubleshooting.md
  - reference.md
  - architecture.md
