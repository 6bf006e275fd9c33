"""Holds rows of commands.toml to the programs that they describe."""

import re
import shlex
import subprocess

import pytest
from support.linting import lint
from support.programs import needs

from lintrules.knowledge.commands import Programs
from lintrules.knowledge.tables import Knowledge

PROGRAMS = Knowledge().index(Programs)
READERS = """
tar -xf -; tar xz; tar -C . -tf -; tar -cf o.tar -T -; tar czf o.tar --null -T-; tar -xf - -Cc
bsdtar -xf -; bsdtar -tzf -
gunzip; gunzip -cf; zcat; zcat -f; zcat --force; unzip /dev/stdin; funzip
gzip -d; gzip -dcf; gzip -9; xz -d; xz -dcf; xz -T0; unxz; xzcat; bzip2 -d; bunzip2; bzcat; zstd -d; zstd -q
cpio -idmv; cpio --list; cpio -o -H newc; cpio -pdm c
git apply; git apply --check; git apply --allow-empty
xmllint --noout -; xmllint --html -; xmllint --html --xpath //a -
gpg --dearmor; gpg -d; gpg --verify; gpg --show-keys; gpg --with-fingerprint; gpg --enarmor; gpg --store
gpg --print-md sha256; gpg --import-ownertrust
openssl sha256; openssl md5; openssl dgst -sha1; openssl base64 -d; openssl enc -d -base64; openssl passwd -6 -stdin
openssl enc -aes-256-cbc -k x; openssl enc -d -aes-256-cbc -k x; openssl aes-256-cbc -d -k x
openssl x509 -noout; openssl req -noout; openssl rsa; openssl pkey; openssl crl; openssl asn1parse; openssl verify
"""


def needing(commands):
    return [pytest.param(one, marks=needs(one.split()[0]), id=one) for one in commands]


@pytest.mark.parametrize("command", needing(re.split(r"; |\n", READERS.strip())))
def test_a_program_is_said_to_need_input_only_if_it_fails_without(tmp_path, command, monkeypatch):
    (tmp_path / "c").mkdir()
    (tmp_path / "gpg.conf").write_text("batch\nno-autostart\n")
    monkeypatch.setenv("GNUPGHOME", str(tmp_path))
    argv = shlex.split(command)
    done = subprocess.run(argv, input=b"", cwd=tmp_path, capture_output=True, timeout=60)
    assert PROGRAMS.find(argv).needs_input == (done.returncode != 0), done.stderr


@pytest.mark.parametrize(
    ("reader", "is_reported"),
    [
        ("kubectl apply -f -", False),
        ("kubectl -n a create --filename=-", False),
        ("kubectl create configmap a --from-file=a=/dev/stdin", True),
        ("kubectl delete -f -", True),
        ("kubectl replace -f -", True),
        ("docker load", False),
        ("docker build -f- .", False),
        ("docker import - image", True),
        ("age -d -i key > out", False),
        ("age -r $KEY > out", True),
        ("tar -xzf -", False),
        ("bsdtar -xf -", True),
        ("openssl sha256 > sum", True),
    ],
)
def test_only_a_reader_that_refuses_empty_input_excuses_a_pipe(tmp_path, reader, is_reported):
    code = f"#!/bin/bash\nset -eu\nhelm template a . | {reader}\n"
    assert len(lint(tmp_path, {"a.sh": code}, strict=True, select="piped-status")) == is_reported


@pytest.mark.parametrize(
    "wrapper", needing(["env", "nice", "stdbuf", "timeout", "chroot", "flock", "ionice", "taskset", "setsid", "su"])
)
def test_a_wrapper_s_flags_take_values_as_its_help_says(wrapper):
    usage = subprocess.run([wrapper, "--help"], capture_output=True, text=True, check=True).stdout
    described = re.findall(r"(?m)^ +((?:-\w, )*--[\w-]+)(=\w| <)?", usage)
    assert len(described) > 2
    takes = PROGRAMS.find([wrapper]).takes
    stated = {flag: bool(value) for flags, value in described for flag in flags.split(", ")}
    wrong = {flag for flag, has_value in stated.items() if has_value != (flag in takes)}
    # The value of these is itself the command. Newer versions add flags, which are no mismatch.
    commands = {"env": {"-S", "--split-string", "-a", "--argv0"}, "flock": {"-c", "--command", "--start", "--length"}}
    assert wrong <= commands.get(wrapper, set())


@pytest.mark.parametrize(
    "wrapped",
    [
        "flock -s /tmp/lock",
        "flock --timeout 5 -E 9 /tmp/lock",
        "taskset -c 0",
        "timeout -k 5 --signal INT 60",
        "stdbuf -o L -eL",
        "/usr/bin/time -f %e -o took",
        "env --unset CI --chdir app",
        "ionice --class 3 nice --adjustment 5",
        "sudo -n --chdir app -u ci",
        "xvfb-run -a -s '-screen 0 1x1x8'",
        "coverage run -p --data-file a.db -m",
        "uv run -n --env-file .env -w rich",
        "uv --directory app run",
        "uv tool run --from a",
        "poetry -C app run",
        "hatch -e test run",
        "pipx run --spec a",
        "conda run --cwd app -p env",
        "npm -w app exec --package a",
        "pnpm -F app exec -w",
        "dotenv -e .env --",
        "docker run --pid host --restart no -a stdout img",
        "docker -H tcp://a container run --rm --ipc host img",
        "docker exec --detach-keys a box",
        "podman run --pod a --userns keep-id img",
        "docker compose --project-directory app --progress plain exec -T --index 2 web",
        "chroot --userspec a:b /srv",
        "kubectl --as admin exec pod --container app --",
    ],
)
def test_the_command_behind_a_wrapper_is_found(tmp_path, wrapped):
    (found,) = lint(tmp_path, {"a.sh": f"#!/bin/bash\nset -e\n{wrapped} pytest | tee log\n"}, select="piped-status")
    assert "`pytest`" in found.message


def test_an_option_s_value_is_not_taken_for_a_subcommand():
    facts = PROGRAMS.find(["az", "aks", "create", "--resource-group", "shop-test"])
    assert facts.subcommand == ("aks", "create")


def test_a_checker_that_is_asked_its_version_checks_nothing():
    assert PROGRAMS.find(["trivy", "version"]).kind == "display"
