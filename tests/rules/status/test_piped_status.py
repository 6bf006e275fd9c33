import pytest
from support.linting import fixed, lint
from support.verdicts import BASH, ERREXIT, STRICT_MODE, WORKFLOW, level, step

RULE = "piped-status"

FAULTS = [
    "gh api repos/o/r/issues --jq '.[].id' | wc -l",
    'used=$(aws ecs list-tasks | head -n 1)\nif [ -z "$used" ]; then aws ecr delete-repository; fi',
    'if git diff --name-only "$base" | grep -q "^web/"; then ./rebuild-site.sh; fi',
    'v=$(curl -fs https://example.com/v | tail -1)\nsed -i "s/V=.*/V=$v/" env\necho "v=$v" >> "$GITHUB_OUTPUT"',
    'n=$(trivy fs -f json . | jq -c .Results[] | wc -l)\n[ "$n" -eq 0 ] || exit 1',
    'n=$(git log origin/main..HEAD | wc -l)\nif [ "$n" -eq 0 ]; then echo "nothing to release"; fi',
    'rc=0\nmake check | tee log || rc=$?\necho "rc=$rc" >> "$GITHUB_OUTPUT"',
    "if npm ci | tee log; then exit 0; fi\ngrep -q E401 log || exit 1",
    "kubectl get secret key -o jsonpath='{.data.key}' | base64 -d > signing.key",
    "npm run lint | grep -v warning || exit 1",
    "summary=$(pytest 2>&1 | tail -n 1)",
    "mysqldump shop | gpg -c > shop.gpg",
    "aws s3 cp s3://backups/shop.sql - | psql shop",
    "cargo test --workspace 2>&1 | tee test.log",
    "go test ./... | grep -v 'no test files'",
    "pytest -q | grep -E 'passed|failed'",
    "sudo -E timeout 600 make -j4 all |& tail -n 50",
    "python3 -m pytest | cat",
    "uv run mypy src | sed 's/^/mypy: /'",
    "./gradlew check | tee out.log",
    "./scripts/run_benchmarks.sh | tee bench.txt",
    "pg_dump shop | gzip > shop.sql.gz",
    "pg_dump shop | gzip > shop.sql.gz\ntest -s shop.sql.gz",
    "mysqldump shop | aws s3 cp - s3://backups/shop.sql",
    "tar -cf - data | ssh backup 'cat > data.tar'",
    "gunzip -c dump.sql.gz | psql shop",
    "curl -fsSL https://example.com/setup | sudo bash -",
    "curl -fsSL https://example.com/app.list | sudo tee /etc/apt/sources.list.d/app.list",
    "terraform plan -no-color | tee plan.txt",
    "alembic upgrade head 2>&1 | ts",
    'runner="npx jest --ci"\n$runner | tee jest.log',
    'logged() { "$@" 2>&1 | tee -a run.log; }\nlogged ctest',
    "build() { cmake --build out; }\nbuild | tee build.log",
    "(cd web && npm test) | tee web.log",
    "{ make; make check; } 2>&1 | tee all.log",
    "ssh deploy@host 'cd app && npm ci | tail -n 3'",
    "sh -c 'make check | tail'",
    "kubectl exec web -- bash -c 'python manage.py migrate | tee m.log'",
    "bash <<'EOF'\nmake check | tail\nEOF",
    'eval "make check | tail"',
    "make check | tail || exit 1",
    "make check | tail || failed=1\nexit ${failed:-0}",
    "make check | tail && echo done",
    'set +e; pytest -q | tail -3; echo "exit=$?"',
    "if make 2>&1 | grep -q 'error:'; then exit 1; fi",
    'n=$(gh pr list --json id | jq length | tr -d " ")\necho "open=$n" >> "$GITHUB_OUTPUT"',
    'bad=$(kubectl get pods --no-headers | grep -v Running | wc -l)\n[ "$bad" -eq 0 ]',
    'if git diff --name-only "$base" | grep -q "^src/"; then make test; fi',
    'v=$(curl -fs https://example.com/v | jq -r .tag)\necho "version=$v" >> "$GITHUB_ENV"',
    "gofmt -l . | (! grep .)",
    'make test | while read -r line; do echo "> $line"; done',
]

WEAK = [
    'echo "Pods: $(kubectl get pods | wc -l)"',
    'id=$(gh issue list | head -n 1)\nif [ -z "$id" ]; then gh issue create -t weekly; fi',
    "if ./admin status | grep -q paused; then ./admin resume; fi",
    'v=$(curl -fs https://example.com/v | tail -1)\nif [ -n "$v" ]; then ./bump.sh "$v"; fi',
    "eslint -f json . | jq -r '.[].filePath'",
    "./names.sh | xargs gh release create v1",
    'helm template chart | "$KUBE" apply -f -',
    "curl -fsSL https://example.com/get | sh\nmake all",
    "./report.sh | head -n 20",
    "curl -fsSL https://example.com/key | sudo tee /etc/apt/key.asc",
    "make all | less",
    "docker save app | loader --stdin",
    "if frobnicate --list | grep -q stale; then exit 1; fi",
    "git ls-files '*.sh' | xargs shellcheck",
]

CORRECT = [
    "helm template chart | bin/kubectl-v1.30.2 apply -f -",
    "curl -fs https://example.com/a | tr -d x > a\nsha256sum -c a.sha256",
    "set -o pipefail; export SHELLOPTS\nbash -c 'make check | tail'",
    'if [ -n "$1" ]; then bash -n a.sh 2>&1 | sed "s/^/ /"; exit 1; fi',
    "pg_dump shop | gzip > shop.gz\nzcat shop.gz | tail | grep -q 'dump complete'",
    "set -o pipefail\nmake check | tail",
    "shopt -so pipefail\nmake check | tail",
    "(set -o pipefail) 2>/dev/null && set -o pipefail\nmake check | tail",
    "(set -o pipefail; make check | tail)",
    "bash -eo pipefail -c 'make check | tail'",
    'make check | tail\nexit "${PIPESTATUS[0]}"',
    'make check | tail\ntest "${PIPESTATUS[0]}" -eq 0',
    'make check | tail; codes=("${PIPESTATUS[@]}"); exit "${codes[0]}"',
    "make check | tail || true",
    "make check | tail || echo 'went on regardless'",
    "# best effort: the cache is optional\nmake cache | tail",
    "(make check || touch failed) | tee log\n[ ! -e failed ]",
    "{ make check; echo $? > rc; } | tee log\nexit $(cat rc)",
    "make check | grep -q 'ALL PASSED'",
    "curl -fsSL https://example.com/a.tgz | tar -xz",
    "curl -fsSL https://example.com/a.gz | gunzip > a",
    "curl -fsSL https://example.com/key | gpg --dearmor -o key.gpg",
    "helm template chart | kubectl apply -f -",
    "aws ecr get-login-password | docker login --password-stdin registry",
    "curl -fs https://example.com/health | jq -e .ok",
    'v=$(curl -fs https://example.com/v | jq -r .tag)\n[ -n "$v" ] || exit 1\necho "v=$v" >> "$GITHUB_ENV"',
    "./render.sh | tee out.txt\ndiff expected.txt out.txt",
    "./render.sh | sort > out.txt\ntest -s out.txt",
    "node --version | cut -d. -f1",
    "ls -l | head",
    "git log --oneline | head -n 5",
    "echo y | ./install.sh",
    "yes | sdkmanager --licenses",
    "until curl -fs localhost/up | grep -q ok; do sleep 1; done",
    "curl -fsSL https://example.com/uv/install.sh | sh\nuv --version",
]


@pytest.mark.parametrize(
    ("code", "expected"),
    [*((c, "default") for c in FAULTS), *((c, "strict") for c in WEAK), *((c, "silent") for c in CORRECT)],
)
def test_script_under_errexit(tmp_path, code, expected):
    assert level(tmp_path, RULE, ERREXIT + code + "\n") == expected


def test_a_status_that_nothing_reads_is_weak_unless_success_is_claimed(tmp_path):
    assert level(tmp_path, RULE, BASH + "make | tail\nls\n") == "strict"
    assert level(tmp_path, RULE, BASH + "make | tail\necho 'Build succeeded'\n") == "default"


def test_options_do_not_leave_a_subshell_or_enter_a_child(tmp_path):
    assert level(tmp_path, RULE, ERREXIT + "(set -o pipefail)\nmake check | tail\n") == "default"
    assert level(tmp_path, RULE, STRICT_MODE + "bash -c 'make check | tail'\n") == "default"


@pytest.mark.parametrize(("options", "expected"), [("set -eo pipefail", "silent"), ("set -e", "default")])
def test_options_come_from_a_sourced_file(tmp_path, options, expected):
    code = BASH + 'here=$(cd "$(dirname "$0")" && pwd)\n. "$here/lib/options.sh"\nmake check | tail\n'
    assert level(tmp_path, RULE, code, "ci/job.sh", {"ci/lib/options.sh": options + "\n"}) == expected


def test_a_sourced_file_that_cannot_be_found_hides_nothing(tmp_path):
    assert level(tmp_path, RULE, ERREXIT + '. "$TOOLS/common.sh"\nmake check | tail\n') == "default"


@pytest.mark.parametrize(("caller", "expected"), [(STRICT_MODE, "silent"), (ERREXIT, "default")])
def test_a_library_runs_under_its_caller(tmp_path, caller, expected):
    beside = {"release.sh": caller + "source lib.sh\nbuild\n"}
    assert level(tmp_path, RULE, "build() {\n  make all | tee log\n}\n", "lib.sh", beside) == expected


@pytest.mark.parametrize(("shell", "expected"), [("", "default"), ("sh", "default"), ("bash", "silent")])
def test_workflow_step(tmp_path, shell, expected):
    assert level(tmp_path, RULE, step("npm test | tee log", shell), WORKFLOW) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('subprocess.check_call("make check | tail", shell=True)', "default"),
        ('subprocess.run(["sh", "-c", "make check | tail"], check=True)', "default"),
        ('done = subprocess.run("make check | tail", shell=True)\nsys.exit(done.returncode)', "default"),
        ('line = "make"\nif len(sys.argv) > 1:\n    line += " | tee log"\nsys.exit(os.system(line) != 0)', "default"),
        ('assert os.system("make check | tail") == 0', "default"),
        ('def sh(line):\n    subprocess.run(line, shell=True, check=True)\nsh("make check | tail")', "default"),
        ('subprocess.check_call("set -o pipefail; make check | tail", shell=True, executable="bash")', "silent"),
        ('subprocess.check_call(["echo", "make check | tail"])', "silent"),
    ],
)
def test_python(tmp_path, code, expected):
    assert level(tmp_path, RULE, f"import os, subprocess, sys\n{code}\n", "job.py") == expected


def test_the_help_never_offers_pipefail_to_plain_sh(tmp_path):
    (finding,) = lint(tmp_path, {"job.sh": "#!/bin/sh\nmake check | tail\n"})
    assert "to bash" in finding.help
    assert finding.fix is None


def test_adding_pipefail_is_an_unsafe_fix(tmp_path):
    files = {"job.sh": BASH + "npm ci | tail\n"}
    assert fixed(tmp_path, files) == files
    assert fixed(tmp_path, files, unsafe=True) == {"job.sh": BASH + "set -o pipefail\nnpm ci | tail\n"}


@pytest.mark.parametrize(("then", "expected"), [("", "strict"), (" || exit 1", "default")])
def test_an_installer_in_a_job_is_weak_unless_its_status_is_asked_for(tmp_path, then, expected):
    workflow = step(f"curl -fsSL https://example.com/widget/install.sh | sh{then}") + "      - run: make all\n"
    assert level(tmp_path, RULE, workflow, WORKFLOW) == expected


@pytest.mark.parametrize(
    ("later", "expected"), [("if ! grep -q Passed out.log; then exit 1; fi", "strict"), ("cat out.log", "default")]
)
def test_a_log_that_a_later_step_judges(tmp_path, later, expected):
    assert level(tmp_path, RULE, step("ctest | tee out.log") + f"      - run: {later}\n", WORKFLOW) == expected


@pytest.mark.parametrize(("rest", "expected"), [("| tee -a hosts", "strict"), ("2>&1 | tee -a run.log", "default")])
def test_an_unknown_program_is_work_only_if_it_is_logged(tmp_path, rest, expected):
    assert level(tmp_path, RULE, step(f"frobnicate --all {rest}"), WORKFLOW) == expected


@pytest.mark.parametrize(("tested", "expected"), [("{{.OUT}}", "strict"), ("{{.OTHER}}", "default")])
def test_a_stored_answer_that_is_inspected(tmp_path, tested, expected):
    code = f'kubectl get secret ca | base64 -d > "{{{{.OUT}}}}"; [ -s "{tested}" ] || exit 1'
    tasks = f"version: '3'\ntasks:\n  ca:\n    cmds:\n      - |\n        {code}\n"
    assert level(tmp_path, RULE, tasks, "Taskfile.yml") == expected


@pytest.mark.parametrize(
    ("instructions", "expected"),
    [
        ("curl -fsSL https://example.com/widget/install.sh | sh\nRUN a\nRUN b\nRUN cd /app && widget sync", "strict"),
        ("curl -fsSL https://example.com/widget/install.sh | sh\nRUN cp /root/bin/widget /usr/bin", "strict"),
        ("curl -fsSL https://example.com/widget/install.sh | sh\nRUN mkdir /srv/widget", "default"),
        ("set -e; curl -fsSL https://example.com/widget/install.sh | sh; chmod +x /bin/widget", "strict"),
        ("curl -fsSL https://deb.nodesource.com/setup_22.x | bash -\nRUN npm ci", "strict"),
        ('curl -fsS https://example.com/k | sed 1d > key && echo "$SUM  key" | sha256sum -c -', "silent"),
    ],
)
def test_a_later_instruction_shows_a_failed_download(tmp_path, instructions, expected):
    assert level(tmp_path, RULE, f"FROM debian\nRUN {instructions}\n", "Dockerfile") == expected


@pytest.mark.parametrize(("use", "expected"), [('curl -f "$API/zones/$id"', "strict"), ('echo "$id"', "default")])
def test_a_test_for_null_lets_an_empty_id_through(tmp_path, use, expected):
    code = f'id=$(curl -s "$API/zones" | jq -r .id)\nif [ "$id" = null ]; then exit 1; fi\n{use}\n'
    assert level(tmp_path, RULE, BASH + code) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("add | [.[] | .id] | length", "silent"),
        ("add // [] | [.[] | .id] | length", "default"),
        ("add | length", "default"),
    ],
)
def test_jq_fails_on_iterating_over_no_pages(tmp_path, query, expected):
    code = f'n=$(gh api repos/o/r/issues --paginate | jq -s \'{query}\')\necho "n=$n" >> "$GITHUB_OUTPUT"\n'
    assert level(tmp_path, RULE, ERREXIT + code) == expected


@pytest.mark.parametrize(("copied", "expected"), [("/root/.widget/bin", "strict"), ("/root/other/bin", "default")])
def test_copying_the_installed_folder_shows_a_failed_download(tmp_path, copied, expected):
    code = f"FROM debian\nRUN curl -fsSL https://example.com/widget | sh && cp -r {copied} /srv\n"
    assert level(tmp_path, RULE, code, "Dockerfile") == expected


@pytest.mark.parametrize(("recipe", "expected"), [("$(TOOL) src", "strict"), ("echo ready", "default")])
def test_a_downloaded_target_that_is_run(tmp_path, recipe, expected):
    code = f"TOOL = out/widget\nall: $(TOOL)\n\t{recipe}\n$(TOOL):\n\tcurl -fsSL https://example.com/get | sh\n"
    assert level(tmp_path, RULE, code, "Makefile") == expected


@pytest.mark.parametrize(("reader", "expected"), [("./inspect validate -", "strict"), ("tee all.yaml", "default")])
def test_a_program_of_the_project_may_refuse_empty_input(tmp_path, reader, expected):
    assert level(tmp_path, RULE, ERREXIT + f"helm template chart | {reader}\n") == expected


@pytest.mark.parametrize(("leave", "expected"), [("continue", "strict"), ("exit 0", "default")])
def test_a_search_that_picks_the_items_of_a_loop(tmp_path, leave, expected):
    search = f'if ! kubectl get pod "$pod" | grep -q web; then echo "skipping $pod"; {leave}; fi'
    assert level(tmp_path, RULE, BASH + f'for pod in "$@"; do\n{search}\npytest --pod "$pod"\ndone\n') == expected


@pytest.mark.parametrize(("merge", "is_default"), [("2>&1", False), ("", True)])
def test_errors_that_are_kept_and_judged(tmp_path, merge, is_default):
    code = f'left=$(mypy src {merge} | grep -v legacy)\nif [ -n "$left" ]; then exit 1; fi\n'
    assert (level(tmp_path, RULE, BASH + code) == "default") is is_default


@pytest.mark.parametrize(("middle", "expected"), [("head -n 5", "strict"), ("cat", "default")])
def test_a_glance_that_is_logged(tmp_path, middle, expected):
    assert level(tmp_path, RULE, f"{ERREXIT}./scripts/serve.sh | {middle} | tee log\n") == expected


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        ("all=$(git log origin/main..HEAD)", "strict"),
        ("all=$(git log origin/main..HEAD) || true", "default"),
        ("all=$(git log -1)", "default"),
    ],
)
def test_a_query_that_the_step_before_made(tmp_path, earlier, expected):
    later = 'n=$(git log origin/main..HEAD | wc -l); if [ "$n" -gt 9 ]; then exit 1; fi'
    assert level(tmp_path, RULE, f"{step(earlier)}      - run: {later}\n", WORKFLOW) == expected


@pytest.mark.parametrize(
    ("probe", "is_default"),
    [
        ("kubectl get pod web -n shop 2>&1 | grep -q web", True),
        ('docker inspect "$1" 2>&1 | grep -q "$1"', True),
        ("kubectl get pod web -n shop | grep -q web", False),
        ("kubectl get pods -n shop 2>&1 | grep -q shop", False),
        ("kubectl get pod web 2>&1 | grep -q Running", False),
    ],
)
@pytest.mark.parametrize("use", ['found=$({} && echo yes || echo no)\necho "$found"', "{} || exit 1"])
def test_an_error_that_repeats_the_name_sought(tmp_path, probe, use, is_default):
    assert (level(tmp_path, RULE, ERREXIT + use.format(probe) + "\n") == "default") is is_default


def test_a_flag_made_from_a_search_is_judged_by_where_it_goes(tmp_path):
    code = ERREXIT + "web=$(git diff --name-only origin/main | grep -q ^web/ && echo true || echo false)\n"
    assert level(tmp_path, RULE, code + 'echo "web=$web" >> "$GITHUB_OUTPUT"\n') == "default"
    assert level(tmp_path, RULE, code + 'echo "web changed: $web"\n') != "default"


@pytest.mark.parametrize(
    ("before", "operands", "expected"),
    [
        ("", "build/", "strict"),
        ("", "HEAD ./docs '*.lock'", "strict"),
        ("", "origin/main build/", "default"),
        ('git cat-file -e "$base^{commit}" || exit 1', '"$base..HEAD"', "strict"),
        ("git rev-parse --verify origin/main || exit 1", "origin/main", "strict"),
        ("git rev-parse --verify origin/main || true", "origin/main", "default"),
        ("git rev-parse --verify origin/main || exit 1", "origin/main...HEAD", "default"),
        ('git cat-file -e "$base" || exit 1', '"$base" "$tip"', "default"),
    ],
)
def test_a_diff_fails_only_for_a_revision_that_may_be_absent(tmp_path, before, operands, expected):
    code = f'{before}\nif [ "$(git diff {operands} | wc -l)" -gt 0 ]; then exit 1; fi\n'
    assert level(tmp_path, RULE, BASH + code) == expected


@pytest.mark.parametrize(("pattern", "expected"), [("'Not Found'", "strict"), ("X-Debug", "default")])
def test_a_probe_for_one_error(tmp_path, pattern, expected):
    code = f'if curl -sSI "$1" 2>&1 | grep -q {pattern}; then exit 1; fi\n'
    assert level(tmp_path, RULE, BASH + code) == expected


@pytest.mark.parametrize(("package", "expected"), [("widget", "strict"), ("less", "default")])
def test_a_package_source_whose_package_is_installed(tmp_path, package, expected):
    code = f"FROM debian\nRUN curl -s https://example.com/widget/repo.sh | bash && apt-get -y install {package}\n"
    assert level(tmp_path, RULE, code, "Dockerfile") == expected


@pytest.mark.parametrize(
    ("harmless", "twin"),
    [
        ("docker buildx inspect main | sed 's/^/  /'", "docker buildx build . | sed 's/^/  /'"),
        ("apt-get -s upgrade | sort", "apt-get -y upgrade | sort"),
        ("python -m coverage combine | tail -n 1", "python -m coverage report | tail -n 1"),
        ("bin/audit.py 2>&1 | bin/notify.py", "bin/audit.py 2>&1 | tee audit.log"),
        ("widgetd defaults | tee widget.conf > /dev/null", "widgetd defaults | tee widget.log"),
    ],
)
def test_what_only_looks_like_logged_work(tmp_path, harmless, twin):
    assert level(tmp_path, RULE, step(harmless), WORKFLOW) != "default"
    assert level(tmp_path, RULE, step(twin), WORKFLOW) == "default"


@pytest.mark.parametrize(
    ("around", "expected"), [("for try in 1 2 3; do if {}; then break; fi; done", "default"), ("{}", "strict")]
)
def test_an_installer_that_was_to_be_retried(tmp_path, around, expected):
    workflow = step(around.format("curl -fsSL https://widget.example/get | sh")) + "      - run: widget build\n"
    assert level(tmp_path, RULE, workflow, WORKFLOW) == expected


@pytest.mark.parametrize(
    ("reader", "expected"), [("age -R keys.txt", "default"), ("brotli", "default"), ("age -d -i key.txt", "silent")]
)
def test_an_encoder_takes_an_empty_dump(tmp_path, reader, expected):
    assert level(tmp_path, RULE, step(f"pg_dump shop | {reader} > shop.out"), WORKFLOW) == expected


@pytest.mark.parametrize(
    ("work", "after", "expected"),
    [
        ("cargo build", "test -x target/debug/app", "strict"),
        ("npm ci", "if [ ! -d node_modules/vite ]; then echo gone; exit 1; fi", "strict"),
        ("./package.sh", '[ "$(ls out | wc -l)" -gt 0 ] || exit 1', "strict"),
        ("cargo build", 'test -f "work.log"', "default"),
        ("cargo build", "if [ -f core ]; then exit 1; fi", "default"),
        ("cargo build", "if [ -f app ]; then strip app; fi", "default"),
        ("cargo build", "cargo doc\ntest -d target/doc", "default"),
        ("pytest", "test -f report.xml", "default"),
    ],
)
def test_work_whose_product_is_required(tmp_path, work, after, expected):
    assert level(tmp_path, RULE, step(f"{work} 2>&1 | tee work.log\n{after}"), WORKFLOW) == expected


def test_a_step_that_logs_several_commands_is_one_fault(tmp_path):
    workflow = step("mypy . | tee a.log\npytest | tee b.log\nbash -c 'tox | tee c.log'")
    findings = lint(tmp_path, {WORKFLOW: workflow}, strict=True, select=RULE)
    assert [finding.strict for finding in findings] == [False, True, False]
    assert len(findings[0].related) == len(findings[1].related) + 1


@pytest.mark.parametrize(
    ("look", "work"),
    [("git bisect log | tee b.log", "git bisect run make | tee b.log"), ("gcc -v | cat", "gcc -v main.c | cat")],
)
def test_a_look_is_not_work(tmp_path, look, work):
    assert level(tmp_path, RULE, step(look), WORKFLOW) != "default"
    assert level(tmp_path, RULE, step(work), WORKFLOW) == "default"


@pytest.mark.parametrize(
    ("fetch", "revisions", "expected"),
    [
        ("git fetch origin trunk", "origin/trunk", "strict"),
        ("git fetch origin trunk || true", "origin/trunk", "default"),
        ("git fetch origin next", "origin/trunk", "default"),
        ("git fetch origin trunk", "origin/trunk...HEAD", "default"),
    ],
)
def test_a_branch_that_was_just_fetched(tmp_path, fetch, revisions, expected):
    code = f"{fetch}\nif git diff --name-only {revisions} | grep -q '^api/'; then pytest; fi"
    assert level(tmp_path, RULE, step(code), WORKFLOW) == expected
