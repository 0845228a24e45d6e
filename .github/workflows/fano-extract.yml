name: Extract

on:
  push:
    paths: ["knowledge/threads/**"]
  pull_request:
    types: [closed] # closing one makes room for the next
  workflow_dispatch:

permissions: {}

# A waiting run may be cancelled by a newer one. Nothing is lost: each run does all that main has left to do.
concurrency: fano-extract-${{ github.ref }}

jobs:
  extract:
    if: >-
      github.ref_name == github.event.repository.default_branch
      || (startsWith(github.head_ref, 'fano/extract-')
      && github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    strategy:
      fail-fast: false
      matrix:
        shard: ["1/1"] # for a large backlog: ["1/3", "2/3", "3/3"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          ref: ${{ github.event.repository.default_branch }}
          token: ${{ secrets.FANO_TOKEN || github.token }}
      - uses: ./.github/actions/fano
        with:
          embeddings: "true"
      - run: fano extract --pr --shard "$SHARD"
        env:
          SHARD: ${{ matrix.shard }}
          GITHUB_TOKEN: ${{ secrets.FANO_TOKEN || github.token }}
          GIT_AUTHOR_NAME: github-actions[bot]
          GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          GIT_COMMITTER_NAME: github-actions[bot]
          GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          FANO_ALLOW_PROVIDER: ${{ vars.FANO_ALLOW_PROVIDER }}
          FANO_EMBEDDING_BASE_URL: ${{ vars.FANO_EMBEDDING_BASE_URL }}
          FANO_EMBEDDING_API_KEY: ${{ secrets.FANO_EMBEDDING_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          FANO_LLM_BASE_URL: ${{ vars.FANO_LLM_BASE_URL }}
          FANO_LLM_API_KEY: ${{ secrets.FANO_LLM_API_KEY }}
