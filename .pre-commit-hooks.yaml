# With --force-exclude, ptx-lsp itself chooses among the changed files, as it would in a search.
- id: ptx-lsp-check
  name: ptx-lsp check
  description: Report the mistakes in PTX files and in inline PTX.
  entry: ptx-lsp check --force-exclude
  language: golang
  types: [text]
  require_serial: true

- id: ptx-lsp-fmt
  name: ptx-lsp fmt
  description: Format PTX files.
  entry: ptx-lsp fmt --write --force-exclude
  language: golang
  files: (?i)\.ptx$
  require_serial: true
