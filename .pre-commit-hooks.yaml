- id: outfit-check
  name: outfit status --check
  description: Fails if the AI tools' files have drifted from the manifest and the lock.
  entry: outfit status --check --quiet
  language: system
  pass_filenames: false
  always_run: true
