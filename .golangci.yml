version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    misspell:
      # Tests of the nearest right name.
      ignore-rules: [nmae, unknwon]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # A name that explains itself needs no comment.
      - comments
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
