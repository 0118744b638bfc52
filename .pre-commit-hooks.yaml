# Many faults lie between files, so the hooks check whole packages.
- id: knvet
  name: knvet
  description: Say what Config Sync, kpt or the API server would refuse. Builds knvet from source.
  language: golang
  entry: knvet vet
  args: [./...]
  pass_filenames: false
  files: (\.(ya?ml|json)|(^|/)(Kptfile|Kustomization|\.krmignore|\.knvet-baseline))$
- id: knvet-system
  name: knvet
  description: Say what Config Sync, kpt or the API server would refuse. Runs the knvet on your PATH.
  language: system
  entry: knvet vet
  args: [./...]
  pass_filenames: false
  files: (\.(ya?ml|json)|(^|/)(Kptfile|Kustomization|\.krmignore|\.knvet-baseline))$
