name: Publish

on:
  push:
    paths: ["knowledge/**", "mkdocs.yml", "site-extras/**"]
  workflow_dispatch:

permissions: {}

concurrency: fano-publish-${{ github.ref }}

jobs:
  settle:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          token: ${{ secrets.FANO_TOKEN || github.token }}
      - uses: ./.github/actions/fano
        with:
          embeddings: "true"
      - run: fano settle --push
        env:
          GITHUB_TOKEN: ${{ secrets.FANO_TOKEN || github.token }}
          GIT_AUTHOR_NAME: github-actions[bot]
          GIT_AUTHOR_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          GIT_COMMITTER_NAME: github-actions[bot]
          GIT_COMMITTER_EMAIL: 41898282+github-actions[bot]@users.noreply.github.com
          FANO_ALLOW_PROVIDER: ${{ vars.FANO_ALLOW_PROVIDER }}
          FANO_EMBEDDING_BASE_URL: ${{ vars.FANO_EMBEDDING_BASE_URL }}
          FANO_EMBEDDING_API_KEY: ${{ secrets.FANO_EMBEDDING_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  site:
    needs: settle
    # A Pages site is public even if its repository is private, so that takes the variable FANO_PUBLISH.
    # It runs even if settling failed: the site must not go on showing a claim that has fallen.
    if: >-
      !cancelled() && needs.settle.result != 'skipped' && (vars.FANO_PUBLISH == 'true'
      || (github.event.repository.visibility == 'public' && vars.FANO_PUBLISH != 'false'))
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          ref: ${{ github.ref }} # with the commit that settling pushed
          persist-credentials: false
      - uses: ./.github/actions/fano
      - id: pages
        uses: actions/configure-pages@v6
      - run: fano site build --url "$SITE_URL"
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
