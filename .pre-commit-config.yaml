repos:
  - repo: local
    hooks:
      - id: fano-check
        name: fano check
        entry: sh hooks/fano-hook check
        language: unsupported
        stages: [pre-commit, pre-merge-commit]
        always_run: true  # otherwise a commit that only deletes is not checked
        pass_filenames: false
        verbose: true  # otherwise warnings are hidden
      - id: fano-cascade
        name: fano cascade
        entry: sh hooks/fano-hook cascade
        language: unsupported
        stages: [pre-commit]
        always_run: true
        pass_filenames: false
        verbose: true
