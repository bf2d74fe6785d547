# Copy this to .github/workflows/, and replace OWNER and COMMIT with those of the copy of yuj that you trust.
name: Run a task
on:
  workflow_dispatch:
    inputs:
      task:
        description: What to do
        required: true

permissions:
  contents: read

jobs:
  task:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # Otherwise the job's token is in .git/config, which the model can read.
          persist-credentials: false
      # Commands have no network, so install first.
      - run: npm ci
      - uses: OWNER/yuj@COMMIT
        with:
          task: ${{ inputs.task }}
          verify: npm test
          provider: anthropic
          model: ${{ vars.YUJ_MODEL }}
          api-key: ${{ secrets.ANTHROPIC_API_KEY }}
