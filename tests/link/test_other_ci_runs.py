"""The jobs and steps of GitLab, Azure, CircleCI, Bitbucket and Travis, each file as one graph."""

import pytest
from support.runs import Run

from lintrules.ir.evaluation import UNSURE

SEVEN = {"query": "7\n"}


def test_gitlab_stages_and_needs(tmp_path):
    content = """
        stages: [test, ship]
        default: {after_script: []}
        ship: {stage: ship, script: ship}
        test: {before_script: [prepare], script: [pytest, later], after_script: [tidy]}
        lint: {script: ruff, allow_failure: true}
        skipped: {script: never, when: never}
        early: {stage: ship, needs: [lint], script: early}
        alarm: {stage: .post, when: on_failure, script: alarm}
        tagged: {stage: ship, rules: [{if: $CI_COMMIT_TAG, when: always}, {when: never}], script: tagged}
    """
    run = Run(tmp_path, {".gitlab-ci.yml": content})

    def state():
        return run.fails, *map(run.runs, ("tidy", "ship", "early", "alarm", "tagged"))

    assert state() == (False, True, True, True, False, None)
    for failing in ("prepare", "pytest"):
        assert run.suppose(failing) and state() == (True, True, False, True, True, None)
    for failing in ("ruff", "tidy"):
        assert run.suppose(failing) and state() == (False, True, True, True, False, None)


@pytest.mark.parametrize(
    ("settings", "fails"),
    [
        ("allow_failure: {exit_codes: [3]}", True),
        ("rules: [{if: $A, allow_failure: true}, {when: never}]", False),
        ("allow_failure: true, rules: [{if: $A, allow_failure: false}, {if: $B}]", True),
        ("when: manual", True),
    ],
)
def test_gitlab_tolerates_a_failure_only_if_every_rule_does(tmp_path, settings, fails):
    run = Run(tmp_path, {".gitlab-ci.yml": f"test: {{script: pytest, {settings}}}"})
    assert (run.suppose("pytest").fails, run.extraction.fragments[0].advisory) == (fails, not fails)


def test_gitlab_after_script_can_count_and_runs_in_each_job(tmp_path):
    content = """
        default: {after_script: [tidy]}
        a: {script: one}
        b: {script: two, variables: {AFTER_SCRIPT_IGNORE_ERRORS: "false", GIT_DEPTH: 0}}
    """
    run = Run(tmp_path, {".gitlab-ci.yml": content})
    tidying = [command for command in run.flow.commands if command.program == "tidy"]
    assert [(one.fragment.advisory, one.context.job.has_full_history) for one in tidying] == [
        (True, None),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("settings", "arrives"),
    [
        ("", True),
        ("needs: [count]", True),
        ("dependencies: []", False),
        ("needs: [{job: count, artifacts: false}]", False),
    ],
)
def test_gitlab_hands_on_artifacts_and_dotenv(tmp_path, settings, arrives):
    content = f"""
        count:
          stage: build
          script: ['n=$(query)', 'echo "N=$n" > build.env', 'echo $n > out/n.txt', 'echo $n > lost.txt']
          artifacts: {{paths: [out/], reports: {{dotenv: build.env}}}}
        use:
          script: report "$N" "$(cat out/n.txt)" "$(cat lost.txt)"
          {settings}
    """
    run = Run(tmp_path, {".gitlab-ci.yml": content}).suppose(printing=SEVEN)
    assert run.arguments("report") == (["7", "7", UNSURE] if arrives else [UNSURE] * 3)
    assert run.exported == ([] if arrives else ["7"])


def test_a_gitlab_template_that_no_job_uses_has_its_own_flow(tmp_path):
    run = Run(tmp_path, {".gitlab-ci.yml": ".used: {script: one}\n.spare: {script: two}\na: {extends: .used}"})
    assert [[one.program for one in flow.commands] for flow in (run.flow, *run.others)] == [["one"], ["two"]]


@pytest.mark.parametrize(
    ("condition", "healthy", "after_failure"),
    [
        ("succeeded()", True, False),
        ("failed()", False, True),
        ("succeededOrFailed()", True, True),
        ("and(succeeded(), eq(variables['Build.Reason'], 'Manual'))", None, False),
        ("eq(variables.n, 7)", True, True),
        ("gt(variables['N'], 10)", True, True),
        ("gt(10, variables['N'])", True, True),
        ("notIn(variables.n, '6', '7')", False, False),
        ("or(not(True), startsWith(variables['q.out'], '7'))", True, True),
        ("eq(true, variables.n)", True, True),
        ("eq(lower(variables.n), '7')", None, None),
        ("eq(", None, None),
    ],
)
def test_azure_conditions(tmp_path, condition, healthy, after_failure):
    content = f"""
        pool: {{vmImage: ubuntu-latest}}
        steps:
          - name: q
            bash: |
              echo "##vso[task.setvariable variable=n]7"
              echo "##vso[task.setvariable variable=out;isOutput=true]7"
          - script: pytest
          - script: report
            condition: {condition}
    """
    run = Run(tmp_path, {"azure-pipelines.yml": content})
    assert (run.runs("report"), run.suppose("pytest").runs("report"), run.fails) == (healthy, after_failure, True)


def test_azure_stages_and_jobs(tmp_path):
    content = """
        stages:
          - stage: Test
            jobs:
              - {job: unit, steps: [{script: lint, continueOnError: true}, script: pytest]}
              - {job: beside, steps: [script: beside]}
              - job: why
                dependsOn: unit
                condition: eq(dependencies.unit.result, 'Failed')
                steps: [script: why]
          - stage: Ship
            dependsOn: Build
            jobs:
              - {job: ship, condition: always(), steps: [script: ship]}
          - {stage: Build, dependsOn: [], jobs: [{job: build, steps: [script: compile]}]}
          - stage: Alarm
            dependsOn: Test
            condition: failed()
            jobs:
              - {job: a, steps: [script: collect]}
              - {job: b, dependsOn: a, steps: [script: alarm]}
          - stage: Last
            jobs:
              - steps:
                  - ${{ if parameters.x }}: [script: last]
    """
    run = Run(tmp_path, {"azure-pipelines.yml": content})

    def state():
        return run.fails, *map(run.runs, ("beside", "why", "ship", "alarm", "last"))

    assert state() == (False, True, False, True, False, False)
    assert run.suppose("lint") and state() == (False, True, False, True, False, False)
    assert run.suppose("pytest") and state() == (True, True, True, True, True, None)
    assert run.suppose("compile") and state() == (True, True, False, False, False, False)


def test_azure_hands_on_variables_outputs_and_artifacts(tmp_path):
    content = """
        stages:
          - stage: A
            jobs:
              - job: count
                steps:
                  - checkout: self
                    fetchDepth: 0
                  - name: q
                    bash: |
                      n=$(query); echo $n > out/n.txt
                      echo "##vso[task.setvariable variable=my.n]$n"
                      echo "##vso[task.setvariable variable=n;isOutput=true]$n"
                  - bash: near "$(my.n)" "$MY_N" "$(q.n)"
                  - {publish: out, artifact: counts}
          - stage: B
            condition: ne(dependencies.A.outputs['count.q.n'], '0')
            jobs:
              - job: use
                variables:
                  n: $[ stageDependencies.A.count.outputs['q.n'] ]
                steps:
                  - {download: current, artifact: counts}
                  - bash: far "$(n)" "$(cat $(Pipeline.Workspace)/counts/n.txt)"
    """
    run = Run(tmp_path, {"azure-pipelines.yml": content}).suppose(printing=SEVEN)
    assert (run.arguments("near"), run.arguments("far"), run.runs("far")) == (["7"] * 3, ["7"] * 2, True)
    assert run.suppose(printing={"query": "0"}).runs("far") is False
    assert run.command("near").context.job.has_full_history


def test_circleci(tmp_path):
    content = """
        version: 2.1
        commands:
          check: {steps: [run: pytest]}
        jobs:
          test:
            steps:
              - checkout
              - run: |
                  n=$(query); echo $n > work/out/n.txt
                  echo "export N='$n'" >> "$BASH_ENV"
              - run: near "$N"
              - run: {command: serve, background: true}
              - check
              - run: {command: alarm, when: on_fail}
              - when: {condition: << pipeline.parameters.x >>, steps: [run: maybe]}
              - persist_to_workspace: {root: work, paths: [out]}
          ship:
            steps:
              - attach_workspace: {at: in}
              - run: ship "$(cat in/out/n.txt)" "$N"
        workflows:
          all:
            jobs:
              - ship: {requires: [unit]}
              - test: {name: unit}
    """
    run = Run(tmp_path, {".circleci/config.yml": content}).suppose(printing=SEVEN)
    assert (run.arguments("near"), run.arguments("ship"), run.others) == (["7"], ["7", UNSURE], [])
    assert [run.runs(one) for one in ("alarm", "maybe", "ship")] == [False, None, True]
    assert not run.suppose("serve").fails
    assert [run.suppose("pytest").fails, *map(run.runs, ("alarm", "maybe", "ship"))] == [True, True, False, False]
    assert run.command("near").context.job.has_full_history


def test_circleci_commands_that_use_themselves_end(tmp_path):
    content = "version: 2.1\ncommands: {a: {steps: [a, a, a, a]}}\njobs: {j: {steps: [a, run: last]}}"
    run = Run(tmp_path, {".circleci/config.yml": content})
    assert run.command("last") and any(context.has_unseen_code for context in run.flow.contexts)


def test_bitbucket(tmp_path):
    content = """
        pipelines:
          default:
            - step:
                script: ['n=$(query)', 'echo $n > n.txt', 'echo "N=$n" >> $BITBUCKET_PIPELINES_VARIABLES_PATH']
                artifacts: [n.txt]
                output-variables: [N]
            - parallel:
                - step: {script: [pytest], after-script: [tidy]}
                - step: {script: [ruff], on-fail: {strategy: ignore}}
            - step:
                script:
                  - report "$N" "$(cat n.txt)"
                  - pipe: atlassian/aws-s3-deploy:1.1.0
            - final: {script: [last]}
          branches:
            main:
              - step: {script: ['other "$N"']}
    """
    run = Run(tmp_path, {"bitbucket-pipelines.yml": content}).suppose(printing=SEVEN)
    assert (run.arguments("report"), run.arguments("other")) == (["7", "7"], [UNSURE])
    assert run.command("atlassian/aws-s3-deploy").facts.kind == "deploy"
    assert [run.suppose(one).fails for one in ("ruff", "tidy", "pytest")] == [False, False, True]
    assert [run.runs(one) for one in ("tidy", "ruff", "report", "last", "other")] == [True, True, False, True, True]


@pytest.mark.parametrize(
    ("failing", "state"),
    [
        (None, [False, True, True, False, None, True]),
        ("setup", [True, False, False, False, False, False]),
        ("pytest", [True, True, False, True, False, True]),
        ("cheer", [False, True, True, False, None, True]),
    ],
)
def test_travis_phases(tmp_path, failing, state):
    content = """
        install: [setup, more]
        script: [pytest, ruff]
        after_success: cheer
        after_failure: alarm
        deploy: {provider: pypi}
        after_script: tidy
    """
    run = Run(tmp_path, {".travis.yml": content}).suppose(failing)
    assert [run.fails, *map(run.runs, ("ruff", "cheer", "alarm", "deploy", "tidy"))] == state


def test_travis_stages_and_its_one_shell(tmp_path):
    content = """
        jobs:
          include:
            - {script: ['n=$(query)', 'report "$n"', pytest]}
            - {name: next, script: trial}
            - {stage: ship, script: ship}
          allow_failures: [name: next]
    """
    run = Run(tmp_path, {".travis.yml": content})
    assert run.suppose(printing=SEVEN).arguments("report") == ["7"]
    assert [(run.suppose(one).fails, run.runs("ship")) for one in ("trial", "pytest")] == [(False, True), (True, False)]
