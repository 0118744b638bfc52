name: knvet
description: Say what a cluster would refuse of a pull request, and what the request changes there.
inputs:
  version:
    description: The release to install, such as v1.2.3. The default is the tag that the action is used at.
  sha256:
    description: The checksum of the release's archive for this runner. The default is what its SHA256SUMS gives.
  releases-url:
    description: Where VERSION/ARCHIVE and VERSION/SHA256SUMS are downloaded from.
    default: https://github.com/knvet/knvet/releases/download
  paths:
    description: The paths to check, separated by spaces.
    default: ./...
  flags:
    description: Settings for both knvet pull and knvet vet, separated by spaces.
  base:
    description: The Git ref that the clusters run. The default is the target of the pull request or the merge queue.
  pull:
    description: Whether to fetch remote charts, bases and repositories.
    default: "true"
runs:
  using: composite
  steps:
    # Inputs reach the scripts only as variables, so that none can become a command.
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install"'
      env:
        VERSION: ${{ inputs.version || github.action_ref }}
        SHA256: ${{ inputs.sha256 }}
        RELEASES_URL: ${{ inputs.releases-url }}
    - id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/knvet-cache
        key: knvet-${{ runner.os }}-${{ github.job }}-${{ github.sha }}
        restore-keys: knvet-${{ runner.os }}-${{ github.job }}-
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action/check"'
      env:
        KNVET_CACHE: ${{ runner.temp }}/knvet-cache
        PATHS: ${{ inputs.paths }}
        FLAGS: ${{ inputs.flags }}
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        PULL: ${{ inputs.pull }}
    - if: ${{ !cancelled() && steps.install.outcome == 'success' && steps.restore.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/knvet-cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
