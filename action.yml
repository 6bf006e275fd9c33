name: honestlint
description: Finds shell, jq and Python code that reports a success or a number it has not earned
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  args:
    description: More options, separated by white space, such as `--strict --baseline honestlint-baseline.json`
    default: ""
  config:
    description: A configuration file to use in place of the project's own, for the findings and for `gates`
    default: ""
  working-directory:
    description: The folder to run in
    default: .
  gates:
    description: If `true`, the job summary also lists CI's checks, and which of them can fail without turning it red
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install honestlint
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps a `venv.py` in the checkout from being run in place of the real one.
      # Outside a hosted runner's tool cache, this Python finds libpython only through LD_LIBRARY_PATH.
      run: |
        if [[ "$RUNNER_OS" == Linux ]]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        venv="$RUNNER_TEMP/honestlint"
        "$PYTHON" -I -m venv --clear "$venv"
        bin="$venv/bin"
        if [[ "$RUNNER_OS" == Windows ]]; then bin="$venv/Scripts"; fi
        "$bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$bin/honestlint" >> "$GITHUB_OUTPUT"

    - name: Run honestlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        HONESTLINT: ${{ steps.install.outputs.command }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        CONFIG: ${{ inputs.config }}
      run: |
        if [[ "$RUNNER_OS" == Linux ]]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        read -r -a words <<< "--format github ${ARGS//$'\n'/ } --"
        while read -r path; do
          if [[ -n "$path" ]]; then words+=("$path"); fi
        done <<< "$PATHS"
        "$HONESTLINT" ${CONFIG:+"--config=$CONFIG"} "${words[@]}"

    - name: List the checks
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.gates == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        HONESTLINT: ${{ steps.install.outputs.command }}
        CONFIG: ${{ inputs.config }}
      # On exit code 3 the list itself says what it could not read, or that it found no check.
      run: |
        if [[ "$RUNNER_OS" == Linux ]]; then
          export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        status=0
        "$HONESTLINT" gates ${CONFIG:+"--config=$CONFIG"} --format markdown | tee -a "$GITHUB_STEP_SUMMARY" || status=$?
        if [[ "$status" != 3 ]]; then exit "$status"; fi
