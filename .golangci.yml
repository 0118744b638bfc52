version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # A stage imports only earlier ones.
    depguard:
      rules:
        shared:
          list-mode: lax
          files: ["**/internal/diag/**", "**/internal/kube/**", "**/internal/support/**", "!$test"]
          deny: &later
            - {pkg: github.com/knvet/knvet/, desc: "data goes one way: read, resolve, check, report"}
          allow:
            - github.com/knvet/knvet/internal/diag
            - github.com/knvet/knvet/internal/kube
            - github.com/knvet/knvet/internal/support
        read:
          list-mode: lax
          files: ["**/internal/read/**", "!$test"]
          deny: *later
          allow:
            - github.com/knvet/knvet/internal/diag
            - github.com/knvet/knvet/internal/kube
            - github.com/knvet/knvet/internal/support
            - github.com/knvet/knvet/internal/read
        resolve:
          list-mode: lax
          files: ["**/internal/resolve/**", "!$test"]
          deny: *later
          allow:
            - github.com/knvet/knvet/internal/diag
            - github.com/knvet/knvet/internal/kube
            - github.com/knvet/knvet/internal/support
            - github.com/knvet/knvet/internal/read
            - github.com/knvet/knvet/internal/resolve
        check:
          list-mode: lax
          files: ["**/internal/check/**", "${config-path}/rules/**", "!$test"]
          deny: *later
          allow:
            - github.com/knvet/knvet/internal/diag
            - github.com/knvet/knvet/internal/kube
            - github.com/knvet/knvet/internal/support
            - github.com/knvet/knvet/internal/read
            - github.com/knvet/knvet/internal/resolve
            - github.com/knvet/knvet/internal/check
        report:
          list-mode: lax
          files: ["**/internal/report/**", "!$test"]
          deny: *later
          allow:
            - github.com/knvet/knvet/internal/diag
            - github.com/knvet/knvet/internal/kube
            - github.com/knvet/knvet/internal/support
            - github.com/knvet/knvet/internal/read
            - github.com/knvet/knvet/internal/resolve
            - github.com/knvet/knvet/internal/check
            - github.com/knvet/knvet/internal/report
        discover:
          files: ["**/internal/resolve/discover/**", "!$test"]
          deny:
            - {pkg: github.com/knvet/knvet/internal/resolve/applier/, desc: "discovery knows no applier"}
        no-io:
          files: ["**/internal/check/**", "${config-path}/rules/**", "!$test"]
          deny:
            - {pkg: os, desc: "a check reads only its target"}
    misspell:
      # Tests of the nearest right name.
      ignore-rules: [nmae, unknwon, prodcution]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # A name that explains itself needs no comment.
      - comments
      - std-error-handling
    rules:
      # Kustomizations still use these fields, so knvet must read them.
      - linters: [staticcheck]
        text: "SA1019: .*[.](PatchesStrategicMerge|PatchesJson6902|CommonLabels|Vars) is deprecated"

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
