name: jitterlint
description: Find timers, retries and schedules that make a fleet call a shared service all at once
branding:
  icon: activity
  color: orange

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: "."
  fail-on:
    description: The least severity that fails the step (note, warning or error), if not the configured one
    default: ""
  baseline:
    description: A baseline file, whose findings are not reported
    default: ""
  since:
    description: Report only findings that the merge base with this revision did not have (needs fetch-depth 0)
    default: ""
  sarif-file:
    description: Also write a SARIF report to this file
    default: ""
  args:
    description: More arguments for `jitterlint check`, separated by spaces
    default: ""
  working-directory:
    description: Where to run
    default: "."

runs:
  using: composite
  steps:
    # hashFiles sees only the workspace, and the action's own files lie outside it.
    - name: Identify the sources
      id: sources
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock src rules templates -type f | sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    # Restored and saved apart, since a job that fails on findings would never reach a post step's save.
    - name: Restore the binary
      id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/jitterlint
        key: jitterlint-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.digest }}

    - name: Build the binary
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        rust=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
        rustup toolchain install "$rust" --profile minimal --no-self-update
        cargo "+$rust" install --locked --path . --root "$RUNNER_TEMP/jitterlint"

    - name: Save the binary
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/jitterlint
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        arguments=(check --format=github)
        if [ -n "$INPUT_FAIL_ON" ]; then arguments+=("--fail-on=$INPUT_FAIL_ON"); fi
        if [ -n "$INPUT_BASELINE" ]; then arguments+=("--baseline=$INPUT_BASELINE"); fi
        if [ -n "$INPUT_SINCE" ]; then arguments+=("--since=$INPUT_SINCE"); fi
        if [ -n "$INPUT_SARIF_FILE" ]; then arguments+=("--report=sarif=$INPUT_SARIF_FILE"); fi
        set -o noglob
        for word in $INPUT_ARGS; do arguments+=("$word"); done
        arguments+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$INPUT_PATHS"
        "$RUNNER_TEMP/jitterlint/bin/jitterlint" "${arguments[@]}"
