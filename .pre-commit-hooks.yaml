# Many faults lie between files, so the hooks check whole packages.
# They always run, since pre-commit tells a hook of no deleted file, and a build may read a file of any name.
- id: knvet
  name: knvet
  description: Say what your applier or the API server would refuse. Builds knvet from source.
  language: golang
  entry: knvet vet
  args: [./...]
  pass_filenames: false
  always_run: true
- id: knvet-system
  name: knvet
  description: Say what your applier or the API server would refuse. Runs the knvet on your PATH.
  language: system
  entry: knvet vet
  args: [./...]
  pass_filenames: false
  always_run: true
