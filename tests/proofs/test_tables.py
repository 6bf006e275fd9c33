import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.proofs import table

from lintrules.frontends.markdown.proofs import proof_rows, read_proof
from lintrules.frontends.markdown.refusal import Refusal
from lintrules.frontends.markdown.stages import allowed_stages
from lintrules.syntax.markdown import tables
from lintrules.text import SourceFile


def text(source):
    return SourceFile("/doc.md", source).text


@pytest.mark.parametrize(
    "source",
    [
        "| Fact | Re-verify |\n|---|---|\n| é | x |",
        "Fact | Re-verify\n--- | ---\né | x\n",
        "| **RE-VERIFY** | _fact_ |\n|:-:|--:|\n| x | é |\n",
        "| Re\u2011verify (weekly) | What |\n|---|---|\n|x|é|\n",
        "| Id | Claim | Proof |\n|---|---|---|\n| 1 | é | x |\n",
        "| Fact | `Verify` |\n|---|---|\n| é | x |\n| | |\n",
        "> | Fact | Re-verify |\n> |---|---|\n> | é | x |\n",
        "> Fact | Re-verify\n> ---|---\n> é | x\n",
        "1. Item\n\n\t| Fact | Re-verify |\n\t|---|---|\n\t| é |\tx\t|\n",
        "\ufeff| Fact | Re-verify |\r\n|---|---|\r\n| é | x |\r\n",
        "Some prose.\n| Fact | Re-verify |\n|---|---|\n| é | x | extra |\n",
    ],
)
def test_tables_as_people_type_them(source):
    (row,) = proof_rows(text(source))
    assert (row.fact.span().source, row.cell.span().source) == ("é", "x")


@pytest.mark.parametrize(
    "source",
    [
        f"```markdown\n{table('prose')}```\n",
        f"~~~\n{table('prose')}~~~\n",
        f"<!--\n{table('prose')}-->\n",
        "    | Fact | Re-verify |\n    |---|---|\n    | a | b |\n",
        "| Step | Verify |\n|---|---|\n| Install | Look at the log |\n",
        "| Theorem | Proof |\n|---|---|\n| a | b |\n",
    ],
)
def test_what_is_no_proof_table(source):
    assert list(proof_rows(text(source))) == []


def test_a_refusal_points_into_the_document_past_escaped_pipes():
    (row,) = proof_rows(text(table(r"`cat a \| sort \| grep $NAME` (expect 1)")))
    with pytest.raises(Refusal) as caught:
        allowed_stages(read_proof(row).command)
    assert caught.value.at.span().source == "$NAME"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab |\\`>-\t\xa0", max_size=16), st.sampled_from(["", "> ", "  "]))
def test_cells_are_those_of_markdown_it(line, prefix):
    source = f"{prefix}| A | B |\n{prefix}|---|---|\n{prefix}{line}\n"
    tokens = MarkdownIt().enable("table").parse(source)
    expected = [tokens[at + 1].content.strip() for at, token in enumerate(tokens) if token.type == "td_open"]
    assert [cell.content for row in tables(text(source))[0].rows for cell in row.cells] == expected


PIECES = ["`", "` ", "(expect ", ")", "/", "grep ", "jq ", "git log ", "-c", "--", " ", "'", '"', "$", "\\|", "*", "a"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.booleans())
def test_any_cell_is_read_or_refused_at_a_place_in_its_row(cell, in_backticks):
    (row,) = proof_rows(text(table(f"`{cell}`" if in_backticks else cell)))
    try:
        assert allowed_stages(read_proof(row).command)
    except Refusal as refusal:
        assert refusal.at.span().line == 3
