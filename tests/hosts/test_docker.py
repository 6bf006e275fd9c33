import pytest
from support.hosts import code, comments, extract, options, place


def docker(root, content):
    return extract(root, {"Dockerfile": content})


def test_only_a_derived_stage_inherits_the_shell(tmp_path):
    content = """
        ARG BASE=base
        FROM --platform=$P debian AS base
        RUN a
        SHELL ["/bin/bash", "-o", "pipefail", "-c"]
        FROM ${BASE}
        run b
        FROM debian
        RUN c
        FROM mcr.microsoft.com/windows/servercore
        RUN d
    """
    found = docker(tmp_path, content)
    assert (list(map(options, found.fragments)), len(found.not_read)) == (["sh", "bash pipefail", "sh"], 1)


def test_continuations_skip_comments_and_blank_lines(tmp_path):
    (fragment,) = docker(tmp_path, "# above\nRUN --mount=type=cache,target=/a a \\ \n  # among\n\n  | b\n").fragments
    assert (fragment.text.content, place(fragment, "| b")) == ("a   | b", (5, "| b"))
    assert comments(fragment) == ["above", "among"]


def test_the_escape_directive(tmp_path):
    assert code(docker(tmp_path, "# escape=`\nRUN a `\n b\\\nRUN c")) == ["a  b\\", "c"]


@pytest.mark.parametrize(
    ("instruction", "expected", "language"),
    [
        ("RUN <<-EOF\n\ta\n\tb\n\tEOF", "a\nb", "shell"),
        ("RUN <<'EOF'\n#!/usr/bin/env python3\npass\nEOF", "#!/usr/bin/env python3\npass", "python"),
        ("RUN cat > /a << 'EOF'\nb\nEOF", "cat > /a << 'EOF'\nb\nEOF", "shell"),
        ("RUN echo $((1 << bits))", "echo $((1 << bits))", "shell"),
        ("RUN bash <<EOF\nRUN a\nEOF", "bash <<EOF\nRUN a\nEOF", "shell"),
        ("COPY <<EOF /a\nRUN no\nEOF\nRUN echo ' <<X' $((1 << 2))", "echo ' <<X' $((1 << 2))", "shell"),
        ('RUN ["sh", "-c", "echo \'a\' \\u007c b"]', "sh -c 'echo '\\''a'\\'' | b'", "shell"),
        ("RUN [ -f a ]", "[ -f a ]", "shell"),
    ],
)
def test_forms(tmp_path, instruction, expected, language):
    found = docker(tmp_path, instruction)
    assert (code(found), found.fragments[0].language) == ([expected], language)


def test_a_heredoc_that_never_closes_costs_only_the_rest(tmp_path):
    found = docker(tmp_path, "RUN a\nRUN <<EOF\nb\n")
    assert (len(found.fragments), found.unchecked[0].line) == (1, 2)


def test_health_checks_and_variables(tmp_path):
    content = 'ENV A="x y" B=$C\nARG D=1\nENV E old style\nHEALTHCHECK NONE\nHEALTHCHECK --retries=3 CMD pgrep a'
    (fragment,) = docker(tmp_path, content).fragments
    assert (fragment.text.content, fragment.role, fragment.folder) == ("pgrep a", "healthcheck", None)
    values = {name: value.content for name, value in fragment.variables.items()}
    assert values == {"A": "x y", "B": "\ufdd0", "D": "1", "E": "old style"}


def test_powershell_on_an_image_of_unknown_system_is_out_of_scope(tmp_path):
    found = docker(tmp_path, "FROM builder\nRUN & C:/tools/setup.ps1 -Quiet\nRUN echo %PATH% & wait\n")
    assert (code(found), len(found.not_read)) == (["echo %PATH% & wait"], 1)


def test_a_program_named_like_a_shell_keyword(tmp_path):
    assert code(docker(tmp_path, 'FROM alpine\nCMD ["function", "done"]\n')) == ["'function' done"]


@pytest.mark.parametrize(
    ("command", "language"),
    [
        ("pwsh -c '$env:A' && npm ci | tail", "shell"),
        ("<<EOF\n#!/usr/bin/env python3\nif (a):\n    b()\nEOF", "python"),
    ],
)
def test_code_that_only_resembles_powershell_is_still_read(tmp_path, command, language):
    found = docker(tmp_path, f"FROM debian\nRUN {command}\n")
    assert ([fragment.language for fragment in found.fragments], len(found.not_read)) == ([language], 0)


def test_a_line_that_is_no_instruction_is_unchecked(tmp_path):
    found = docker(tmp_path, "RUN a\n  && npm ci | tail\nRUN b\n")
    assert (len(found.fragments), [entry.line for entry in found.unchecked]) == (2, [2])
