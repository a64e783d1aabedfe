name: outfit status --check
description: Fails if the AI tools' files have drifted from the manifest and the lock.
inputs:
  directory:
    description: The workspace to check.
    default: .
runs:
  using: composite
  steps:
    - name: Build outfit
      shell: bash
      run: '"$GITHUB_ACTION_PATH/dev" build'
    - name: Check the workspace
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
      run: '"$GITHUB_ACTION_PATH/build/outfit" status --check --cwd "$DIRECTORY"'
