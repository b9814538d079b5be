name: Book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 4 * * 1" # weekly: the newest dependencies, and an empty data cache

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      image: python:3.12-bookworm # for Debian's Chromium, Firefox and npm, which .ci/run installs
      options: --privileged # for bubblewrap
    env:
      COURSE_CACHE: /tmp/course-cache
    steps:
      - uses: actions/checkout@v6
      - name: Let git read the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Get micromamba, with which .ci/run installs PostgreSQL
        uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Keep the data between runs
        if: github.event_name != 'schedule'
        uses: actions/cache@v5
        with:
          path: /tmp/course-cache
          key: data-${{ hashFiles('course_utils/data/sources.py', 'course_utils/data/models.py') }}
      - name: Lock the newest versions of all but the site's tools
        if: github.event_name == 'schedule'
        run: make lock UPGRADE=--upgrade
      - name: Build and test
        run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: github.ref == 'refs/heads/main' && (github.event_name == 'push' || github.event_name == 'workflow_dispatch')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
      - uses: actions/download-artifact@v7
        with:
          name: github-pages
      # Colab opens notebooks from a repository, and not from a website.
      - name: Put this build's notebooks on the branch that Colab reads
        env:
          TOKEN: ${{ github.token }}
        run: |
          tar -xf artifact.tar ./_sources
          cd _sources
          git init --quiet --initial-branch notebooks
          git add .
          git -c user.name="Book workflow" -c user.email="workflow@invalid" \
            commit --quiet --message "Publish the notebooks of $GITHUB_SHA"
          git push --force "https://x-access-token:$TOKEN@github.com/$GITHUB_REPOSITORY" notebooks
