name: opcompat
description: Fail when a change to TensorFlow ops breaks the graphs of the previous release.
branding:
  icon: shield
  color: orange

inputs:
  policy:
    description: The policy, by name or path. By default it is opcompat.yaml.
  old:
    description: The old registry. Without old and new, the working tree is compared with the previous release tag, which needs a checkout with fetch-depth 0.
  new:
    description: The new registry.
  base:
    description: A git revision to compare with, in place of the previous release.
  new-version:
    description: The version that is about to be released. A tagged commit has that of its tag.
  all-earlier:
    description: Whether to compare with every earlier release too, as true or false.
    default: "false"
  sarif-file:
    description: Where to write a SARIF report as well. Its folder is made if there is none.

outputs:
  passed:
    description: Whether the check passed, as true or false.
    value: ${{ steps.check.outputs.passed }}
  required-bump:
    description: What the changes demand of the version, as none, patch, minor or major.
    value: ${{ steps.check.outputs.required-bump }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build opcompat
      shell: bash
      run: go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -o "$RUNNER_TEMP/opcompat-bin/" ./cmd/opcompat || exit 2
      env:
        CGO_ENABLED: "0"
        GOWORK: "off"
    - name: Check the ops
      id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh" "$RUNNER_TEMP/opcompat-bin/opcompat"
      # Inputs go by the environment, so that none is ever read as shell code.
      env:
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_OLD: ${{ inputs.old }}
        INPUT_NEW: ${{ inputs.new }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NEW_VERSION: ${{ inputs.new-version }}
        INPUT_ALL_EARLIER: ${{ inputs.all-earlier }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
