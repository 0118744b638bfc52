# Limits for the lines and functions that are new or changed since the last release.
version: "2"

run:
  allow-serial-runners: true

linters:
  default: none
  enable: [gocognit, lll]
  settings:
    gocognit:
      min-complexity: 20
    lll:
      line-length: 120

issues:
  new-from-rev: 9b3805452716
  max-issues-per-linter: 0
  max-same-issues: 0
