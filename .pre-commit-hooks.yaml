- id: fano-check
  name: fano check
  description: Block a commit that breaks a chunk or the graph. Needs fano to be installed.
  entry: hooks/fano-hook check
  language: unsupported_script
  minimum_pre_commit_version: "4.4.0"
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  verbose: true
- id: fano-cascade
  name: fano cascade
  description: Record a fallen or restored foundation in the chunks that rest on it. Needs fano to be installed.
  entry: hooks/fano-hook cascade
  language: unsupported_script
  minimum_pre_commit_version: "4.4.0"
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
