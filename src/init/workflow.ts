/** The GitHub Actions workflow. `.ci/run` checks it with actionlint. */
export const WORKFLOW = `name: tabspec

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # For more machines, count on from here.
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npx --no-install tabspec install
      # A stored result is reused only while its evidence holds, so the latest cache is always safe to restore.
      - uses: actions/cache/restore@v6
        id: results
        with:
          path: .tabspec/cache
          key: tabspec-\${{ matrix.shard }}-\${{ github.run_id }}-\${{ github.run_attempt }}
          restore-keys: tabspec-\${{ matrix.shard }}-
      - run: npx --no-install tabspec run --shard \${{ matrix.shard }}/\${{ strategy.job-total }} --cache --retries 1 --out tabspec-run
      - uses: actions/cache/save@v6
        if: \${{ !cancelled() && hashFiles('.tabspec/cache/**') != '' }}
        with:
          path: .tabspec/cache
          key: \${{ steps.results.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v7
        if: \${{ !cancelled() }}
        with:
          name: tabspec-shard-\${{ matrix.shard }}
          path: tabspec-run
          overwrite: true
          retention-days: 7

  report:
    needs: shard
    if: \${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v8
        with:
          pattern: tabspec-shard-*
          path: tabspec-shards
      # Fails if a spec did, or if a shard is missing.
      - run: npx --no-install tabspec merge tabspec-shards --out tabspec-results/run --reporter github --reporter junit=tabspec-results/junit.xml
      - run: npx --no-install tabspec report tabspec-results/run --out tabspec-results/report
        if: \${{ !cancelled() && hashFiles('tabspec-results/run/run.json') != '' }}
      - uses: actions/upload-artifact@v7
        if: \${{ !cancelled() }}
        with:
          name: tabspec-results
          path: tabspec-results
          overwrite: true
`;
