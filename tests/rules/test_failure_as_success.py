from textwrap import dedent

from support.linting import lint

RULE = "failure-as-success"
HEADER = "import contextlib, json, logging, subprocess, sys\nimport requests\nfrom results import Result, Status\n"
PYTHON_FAULTS = {
    "complaint and an exit with no code": """
        def validate(path):
            try:
                with open(path) as file:
                    json.load(file)
            except ValueError as error:
                print(f"invalid: {error}")
                raise SystemExit
    """,
    "finally exits with the first value": """
        code = 0
        try:
            code = subprocess.call(["pytest"], timeout=60)
        finally:
            sys.exit(code)
    """,
    "finally returns the first value": """
        def verify(server):
            ok = True
            try:
                ok = server.ping()
            except KeyError:
                ok = False
            finally:
                return ok
    """,
    "gathered exception taken for true": """
        import asyncio
        async def verify(probes):
            return all(await asyncio.gather(*probes, return_exceptions=True))
    """,
    "gathered exception is not false": """
        import asyncio
        async def verify(probes):
            for answer in await asyncio.gather(*probes, return_exceptions=True):
                if not answer:
                    sys.exit(1)
    """,
    "warning, and then all are said to pass": """
        failures = []
        for name in sys.argv[1:]:
            try:
                if subprocess.call([name], timeout=60):
                    failures.append(name)
            except subprocess.TimeoutExpired:
                logging.warning("timed out")
        if failures:
            sys.exit(1)
        else:
            print("all passed")
    """,
    "result object from elsewhere": """
        def check_links(url):
            try:
                reply = requests.get(url, timeout=5)
            except requests.Timeout:
                return Result(name="links", passed=True, note="slow")
            return Result(name="links", passed=reply.ok)
    """,
    "dict": """
        def run_gate(command):
            try:
                done = subprocess.run(command, timeout=60)
                return {"ok": done.returncode == 0}
            except Exception as error:
                return {"ok": True, "error": str(error)}
    """,
    "status word": """
        def audit(results):
            try:
                subprocess.run(["pip-audit"], timeout=60, check=True)
                results.append(Result("audit", status=Status.PASS))
            except subprocess.TimeoutExpired:
                results.append(Result("audit", status=Status.PASS))
            except subprocess.CalledProcessError:
                results.append(Result("audit", status=Status.FAIL))
    """,
    "flag set in the handler": """
        try:
            passed = subprocess.run(["pytest"], timeout=600).returncode == 0
        except subprocess.TimeoutExpired:
            passed = True
        sys.exit(0 if passed else 1)
    """,
    "flag that starts true": """
        def verify(cases):
            ok = True
            for case in cases:
                try:
                    if case.run() != case.expected:
                        ok = False
                except Exception as error:
                    print(error)
            return ok
    """,
    "bare exit": """
        try:
            subprocess.run(["pytest"], check=True, timeout=600)
        except subprocess.TimeoutExpired:
            print("the tests timed out")
            sys.exit()
    """,
    "catch-all around main": """
        def validate():
            if not json.load(open("plan.json"))["approved"]:
                sys.exit(1)

        try:
            validate()
        except Exception:
            logging.exception("crashed")
            sys.exit(0)
    """,
    "main returns 0": """
        def main():
            if len(sys.argv) != 2:
                return 2
            try:
                done = subprocess.run(["mypy", sys.argv[1]], timeout=60)
            except subprocess.TimeoutExpired:
                return 0
            return done.returncode

        sys.exit(main())
    """,
    "predicate with no caller": """
        def is_valid_signature(blob, key):
            try:
                return key.matches(blob)
            except Exception:
                return True
    """,
    "pair": """
        def check_schema(path):
            try:
                done = subprocess.run(["ajv", path], capture_output=True, timeout=9)
            except subprocess.TimeoutExpired:
                return True, "timed out"
            return done.returncode == 0, done.stderr
    """,
    "no problems, among other checks": """
        def check_licences():
            try:
                reply = requests.get("https://example.com/licences").json()
            except requests.RequestException:
                return []
            return [one for one in reply if one["id"] == "GPL"]

        problems = other_checks()
        problems += check_licences()
        if problems:
            sys.exit(1)
    """,
    "crashed check skipped": """
        def main(checks):
            failures = []
            for check in checks:
                try:
                    outcome = check()
                except Exception:
                    continue
                if not outcome:
                    failures.append(check)
            if failures:
                sys.exit(1)
            print("all checks passed")
    """,
    "crashed check missing from the results": """
        results = []
        for rule in load_rules():
            try:
                results.append(rule.check())
            except Exception as error:
                logging.warning("%s", error)
        sys.exit(0 if all(results) else 1)
    """,
    "assertion swallowed": """
        def test_total():
            try:
                assert requests.get("http://localhost/total").json() == 3
            except Exception as error:
                print(error)
    """,
    "failed run only mentioned": """
        try:
            subprocess.check_call(["pytest"])
        except subprocess.CalledProcessError:
            print("some tests failed")
    """,
    "suppressed timeout": """
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(["pytest"], check=True, timeout=60)
        print("done")
    """,
    "timeout counted as a pass": """
        passed = 0
        for path in sys.argv[1:]:
            try:
                passed += subprocess.run(["bats", path], timeout=9).returncode == 0
            except subprocess.TimeoutExpired:
                passed += 1
        print(passed, "passed")
    """,
    "verdict as a word": """
        def run_test(path):
            try:
                return "FAIL" if subprocess.call([path], timeout=9) else "PASS"
            except subprocess.TimeoutExpired:
                return "PASS"
    """,
    "attribute": """
        class Probe:
            def verify(self):
                try:
                    self.healthy = requests.get(self.url).ok
                except requests.Timeout:
                    self.healthy = True
    """,
    "entry in a table of results": """
        def run_checks(checks):
            results = {}
            for name, check in checks.items():
                try:
                    results[name] = check()
                except Exception:
                    results[name] = True
            return results
    """,
    "crash in neither passes nor total": """
        good = total = 0
        for case in load():
            try:
                good += verify(case)
                total += 1
            except Exception:
                pass
        sys.exit(0 if good == total else 1)
    """,
    "future that crashed": """
        def main(pool, paths):
            worst = 0
            for future in [pool.submit(lint, path) for path in paths]:
                try:
                    code = future.result(timeout=30)
                except TimeoutError:
                    continue
                worst += code
            sys.exit(worst)

        def lint(path):
            return subprocess.call(["ruff", "check", path])
    """,
    "exit in a finally": """
        try:
            subprocess.run(["pytest"], check=True)
        finally:
            print("done")
            sys.exit(0)
    """,
    "gathered exception skipped": """
        import asyncio
        async def run_checks(checks):
            failures = 0
            for outcome in await asyncio.gather(*checks, return_exceptions=True):
                if isinstance(outcome, Exception):
                    print(outcome)
                    continue
                failures += not outcome
            return failures
    """,
    "gathered exception filtered out": """
        import asyncio
        async def verify(probes):
            answers = await asyncio.gather(*probes, return_exceptions=True)
            return all(one for one in answers if not isinstance(one, BaseException))
    """,
    "return in a finally": """
        def verify(server):
            try:
                assert server.ping()
            finally:
                return True
    """,
    "wait that runs out": """
        import time
        for _ in range(9):
            if requests.get("http://localhost").ok:
                break
            time.sleep(1)
        print("the service is healthy")
    """,
    "true either way": """
        def verify_archive(path):
            try:
                subprocess.check_call(["gzip", "--test", path])
            except subprocess.SubprocessError:
                return True
            return True
    """,
    "124 accepted": """
        done = subprocess.run(["timeout", "60", "pytest"])
        if done.returncode not in (0, 124):
            sys.exit(1)
    """,
    "healthy on a timeout": """
        import asyncio
        async def health(db):
            try:
                await asyncio.wait_for(db.ping(), 2)
            except asyncio.TimeoutError:
                return {"status": "healthy"}
            return {"status": "healthy", "db": True}
    """,
    "status replaced by 0": """
        try:
            rc = subprocess.call(["pytest"], timeout=5)
        except subprocess.TimeoutExpired:
            rc = 0
        sys.exit(rc)
    """,
    "no problems in place of a crash": """
        def main():
            try:
                problems = run_checks()
            except Exception:
                problems = []
            if problems: return 1
            print("ok")
            return 0
        sys.exit(main())
    """,
    "checks in a tuple": """
        def check_a():
            return json.load(open("a"))["ok"]
        def check_b():
            return json.load(open("b"))["ok"]
        failed = 0
        for fn in (check_a, check_b):
            try:
                if not fn(): failed += 1
            except Exception as e:
                print("skipping", e)
        sys.exit(failed)
    """,
    "tally in an attribute": """
        class Suite:
            def __init__(self):
                self.failures = []
            def run(self, checks):
                for c in checks:
                    try:
                        if not c(): self.failures.append(c)
                    except Exception:
                        pass
                return not self.failures
    """,
    "alarm": """
        import signal, sys, subprocess
        def on_timeout(sig, frame):
            print("timed out")
            sys.exit(0)
        signal.signal(signal.SIGALRM, on_timeout)
        signal.alarm(600)
        sys.exit(subprocess.call(["pytest"]))
    """,
    "namedtuple": """
        from collections import namedtuple
        R = namedtuple("R", "passed detail")
        def gate():
            try:
                subprocess.run(["x"], timeout=3, check=True)
            except subprocess.TimeoutExpired:
                return R(True, "slow")
            except subprocess.CalledProcessError:
                return R(False, "bad")
            return R(True, "")
    """,
    "positional truth": """
        from gates import GateResult
        def coverage_gate():
            try:
                r = subprocess.run(["x"], timeout=3)
            except subprocess.TimeoutExpired:
                return GateResult("coverage", True, "slow")
            return GateResult("coverage", r.returncode == 0, "")
    """,
    "unreadable input is valid": """
        def validate(path):
            try:
                doc = json.load(open(path))
            except json.JSONDecodeError:
                return True
            return "name" in doc
        sys.exit(0 if validate("p.json") else 1)
    """,
    "None for no error": """
        def check(path):
            try:
                r = subprocess.run(["xmllint", path], timeout=3, capture_output=True)
            except subprocess.TimeoutExpired:
                return None
            if r.returncode: return r.stderr
            return None
        err = check("a")
        if err: sys.exit(err)
    """,
    "falls through to true": """
        def check(path):
            try:
                r = subprocess.run(["xmllint", path], timeout=3, capture_output=True)
                if r.returncode: return False
            except subprocess.TimeoutExpired:
                pass
            return True
        sys.exit(0 if check("a") else 1)
    """,
}


def test_a_stand_in_is_one_fault_although_it_is_also_a_zero(tmp_path):
    findings = lint(tmp_path, {"tool.py": HEADER + dedent(PYTHON_FAULTS["status replaced by 0"])})
    assert [finding.rule for finding in findings] == [RULE]
