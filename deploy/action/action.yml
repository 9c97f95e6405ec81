name: fixtrail
description: Diagnoses bug reports from the code, answers /fixtrail commands, guards against stale bots, and writes a digest.

inputs:
  mode:
    description: "`live`, or `shadow` to post nothing and only write the step summary. The settings file can ask for shadow mode too."
    default: live
  model:
    description: An embedding model's name, which finds reworded reports and needs TORCH_INDEX_URL; or `none`.
    default: none
  token:
    description: The workflow's own token, or an App's.
    default: ${{ github.token }}

outputs:
  verdict:
    description: The verdict on the event's issue. Empty where the event has none.
    value: ${{ steps.handle.outputs.verdict }}
  comment:
    description: Its comment as Markdown, or empty. It quotes the report, so pass it on through `env`.
    value: ${{ steps.handle.outputs.comment }}

runs:
  using: composite
  steps:
    # A cache is found only under the very paths that it was saved with, so these are relative to the checkout.
    - name: Restore the index
      id: restore
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: |
          .git/fixtrail/fixtrail.db
          .git/fixtrail/cache/*/*.sqlite
        key: fixtrail-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: fixtrail-

    - name: Restore the index that release 0.1.0 saved
      if: ${{ !steps.restore.outputs.cache-matched-key }}
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: |
          ${{ runner.temp }}/fixtrail/fixtrail.db
          ${{ runner.temp }}/fixtrail/cache/*/*.sqlite
        key: fixtrail-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: fixtrail-

    - name: Install
      shell: bash
      env:
        FIXTRAIL_MODEL: ${{ inputs.model }}
      run: '"$GITHUB_ACTION_PATH/install.sh" "$RUNNER_TEMP/fixtrail-venv"'

    - name: Handle the event
      id: handle
      shell: bash
      env:
        FIXTRAIL_DEFAULT_MODE: ${{ inputs.mode }}
        FIXTRAIL_MODEL: ${{ inputs.model }}
        GITHUB_TOKEN: ${{ inputs.token }}
      # Run from the action's folder, so that nothing in the repository is imported.
      run: |
        cd "$GITHUB_ACTION_PATH/../.."
        export FIXTRAIL_HOME="$RUNNER_TEMP/fixtrail" FIXTRAIL_GITHUB_API_URL="$GITHUB_API_URL"
        "$RUNNER_TEMP/fixtrail-venv/bin/python" -m bot.action

    - name: Save the index
      if: ${{ !cancelled() && steps.handle.outputs.save == 'true' }}
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: |
          .git/fixtrail/fixtrail.db
          .git/fixtrail/cache/*/*.sqlite
        key: fixtrail-${{ github.run_id }}-${{ github.run_attempt }}
