# Copy this to .github/workflows/. Replace OWNER and REV with the owner of honestlint's repository and a tag or commit in it.
name: Verify the docs
on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
permissions:
  contents: read
  issues: write
concurrency: verify-docs
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install git+https://github.com/OWNER/honestlint@REV
      - name: Run the proofs
        shell: bash
        run: |
          status=0
          honestlint verify --format tickets > "$RUNNER_TEMP/tickets.jsonl" || status=$?
          # Drift (1) and concerns (3) become tickets. Any other failure, or one with no ticket, fails the job.
          case $status in
            0) ;;
            1 | 3) test -s "$RUNNER_TEMP/tickets.jsonl" ;;
            *) exit "$status" ;;
          esac
      - name: File the tickets
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cd "$RUNNER_TEMP"
          gh api --paginate "repos/$GH_REPO/issues?state=open&per_page=100" \
            --jq '.[] | select(.pull_request == null and .user.login == "github-actions[bot]") | {number, body}' \
            > open.jsonl
          while IFS= read -r ticket <&3; do
            key=$(jq -r .key <<< "$ticket")
            title=$(jq -r .title <<< "$ticket")
            jq -j .body <<< "$ticket" > body.md
            number=$(jq -n --arg mark "<!-- $key -->" \
              'first(inputs | select(.body // "" | startswith($mark))) | .number' open.jsonl)
            if [ -n "$number" ]; then
              gh issue edit "$number" --body-file body.md
            else
              gh issue create --title "$title" --body-file body.md
            fi
          done 3< tickets.jsonl
