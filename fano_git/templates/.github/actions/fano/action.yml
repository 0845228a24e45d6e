name: Set up fano
description: Install fano from the source named in .github/fano-source.txt, and restore its caches.

inputs:
  embeddings:
    description: Whether the job needs the embedding model and the index.
    default: "false"

runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        cache: pip
        cache-dependency-path: .github/fano-source.txt
    - name: Install fano
      shell: bash
      run: |
        if ! grep --quiet '^[^#]' .github/fano-source.txt; then
          echo "::error file=.github/fano-source.txt::This does not say where fano is. Run: fano init --install-from git+https://HOST/PATH@COMMIT"
          exit 1
        fi
        python -m pip install --quiet --requirement .github/fano-source.txt
    - if: inputs.embeddings == 'true'
      uses: actions/cache@v5
      with:
        path: ~/.cache/huggingface/hub
        key: fano-model-${{ hashFiles('.github/fano-source.txt') }}
    - if: inputs.embeddings == 'true'
      uses: actions/cache@v5
      with:
        path: |
          .git/fano/index
          .git/fano/index.seal
        key: fano-index-${{ github.run_id }}-${{ github.job }}
        restore-keys: fano-index-
