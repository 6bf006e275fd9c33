"""Writes the tables of GitHub's and AWS's paged operations from the descriptions that their makers publish.

npm install --prefix /tmp/specs @octokit/openapi
pip install --no-deps --target /tmp/specs botocore
python tools/generate_paging.py /tmp/specs/node_modules/@octokit/openapi /tmp/specs/botocore
"""

from __future__ import annotations

import argparse
import gzip
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

DATA = Path(__file__).resolve().parent.parent / "lintrules" / "knowledge" / "data"

Json = dict[str, Any]
Cells = Sequence[object]

NUMBER = r"(\d[\d,]*)(?![\d,]*\s*[KMG]i?B)"
DEFAULT_SIZES = (
    rf"\bdefault(?:s| value| maximum value| limit| size)?(?: is| to| of|:)(?: up to)? {NUMBER}",
    rf"\b(?:[Bb]y default|not used|n't used|not specified|n't specify|not specify)[^.]*?(?:up to|limit is) {NUMBER}",
)
STATED_MAXIMUM = rf"\breturns a maximum of {NUMBER}"
LOWER_MAXIMA = (
    rf"\b(?:between|from|range is|range:) \d+ ?(?:and|to|-) ?{NUMBER}",
    rf"\b(?:maximum (?:allowed )?(?:value|page size)|limit maximum) (?:is|of)(?: also)? {NUMBER}",
    rf"\b(?:specify up to|contains at most|can't exceed) {NUMBER}",
)
"""Many operations share one shape for their size, and only the prose has their own, lower limit."""


def github_rows(spec: Json) -> Iterator[Cells]:
    for path, methods in spec["paths"].items():
        operation = methods.get("get", {})
        parameters = {one["name"]: one for one in (resolve(spec, one) for one in operation.get("parameters", ()))}
        if "per_page" not in parameters:
            continue
        content = resolve(spec, operation["responses"]["200"])["content"]
        fields = resolve(spec, content["application/json"]["schema"]).get("properties", {})
        arrays = [key for key, field in fields.items() if resolve(spec, field).get("type") == "array"]
        totals = [key for key in fields if key.startswith("total_")]
        size = parameters["per_page"]
        yield (
            re.sub(r"\{[^}]*\}", "*", path.lstrip("/")),
            arrays[0] if arrays else "",
            totals[0] if len(totals) == 1 else "",  # Of several, each counts only a part.
            size["schema"].get("default", ""),
            first_number([r"max(?:imum)?\D{0,10}(\d+)"], size.get("description", "")) or "",
            github_order(spec, parameters),
        )


def github_order(spec: Json, parameters: Json) -> str:
    sort, direction = (
        resolve(spec, parameters[name]["schema"]).get("default", "") if name in parameters else ""
        for name in ("sort", "direction")
    )
    return "newest" if direction == "desc" and sort.startswith(("created", "updated", "published")) else ""


def resolve(spec: Json, node: Json) -> Json:
    while "$ref" in node:
        reference, node = node["$ref"], spec
        for key in reference.split("/")[1:]:
            node = node[key]
    return node


def aws_rows(models: Path) -> Iterator[Cells]:
    for service in sorted(path for path in models.iterdir() if path.is_dir()):
        latest = max(service.iterdir())
        paginators = read_model(latest, "paginators-1").get("pagination", {})
        model = read_model(latest, "service-2") if paginators else {}
        for operation, paginator in paginators.items():
            if operation in model["operations"] and "result_key" in paginator:
                yield (service.name, operation, *aws_cells(model, operation, paginator))


def aws_cells(model: Json, operation: str, paginator: Json) -> Cells:
    shapes = model["shapes"]
    request, reply = (shapes[model["operations"][operation][side]["shape"]]["members"] for side in ("input", "output"))
    lists = [key for key in listed(paginator["result_key"]) if key not in reply or is_list(shapes, reply[key])]
    tokens = [token.split(" ||")[0] for token in listed(paginator["output_token"])]
    limit = request.get(paginator.get("limit_key"), {})
    prose = re.sub(r"<[^>]+>", "", limit.get("documentation", ""))
    return (
        ",".join(lists),
        ",".join(token.rpartition(".")[2] for token in [*tokens, *listed(paginator.get("more_results", []))]),
        listed(paginator["input_token"])[0],
        paginator.get("limit_key", ""),
        *aws_sizes(prose, shapes.get(limit.get("shape"), {}).get("max")),
    )


def aws_sizes(prose: str, allowed: int | None) -> Cells:
    """The default and the largest page. Neither is given if the description contradicts itself."""
    default, maximum = first_number(DEFAULT_SIZES, prose), first_number([STATED_MAXIMUM], prose) or allowed
    if maximum:
        maximum = min(maximum, first_number(LOWER_MAXIMA, prose) or maximum)
    return ("", "") if default and maximum and default > maximum else (default or "", maximum or "")


def is_list(shapes: Json, member: Json) -> bool:
    return shapes[member["shape"]]["type"] in ("list", "map")


def read_model(folder: Path, name: str) -> Json:
    """botocore ships some models compressed."""
    plain, packed = folder / f"{name}.json", folder / f"{name}.json.gz"
    if packed.exists():
        return dict(json.loads(gzip.decompress(packed.read_bytes())))
    return dict(json.loads(plain.read_bytes())) if plain.exists() else {}


def listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def first_number(patterns: Iterable[str], prose: str) -> int | None:
    matches = (re.search(pattern, prose, re.IGNORECASE) for pattern in patterns)
    return next((int(match[1].replace(",", "")) for match in matches if match), None)


def render(credit: str, columns: str, rows: Iterable[Cells]) -> str:
    lines = sorted({"\t".join(map(str, row)).rstrip("\t") for row in rows})
    return "\n".join([f"# Written by tools/generate_paging.py from {credit}.", f"# {columns}", *lines, ""])


def github_table(package: Path) -> str:
    version = json.loads((package / "package.json").read_bytes())["version"]
    spec = json.loads((package / "generated" / "api.github.com.json").read_bytes())
    credit = f"@octokit/openapi {version} (MIT, copyright Octokit contributors)"
    return render(credit, "route, list key, total key, default size, maximum size, order", github_rows(spec))


def aws_table(package: Path) -> str:
    version = re.findall(r"__version__ = .([\d.]+)", (package / "__init__.py").read_text(encoding="utf-8"))[0]
    credit = f"botocore {version} (Apache-2.0, copyright Amazon.com, Inc. or its affiliates)"
    columns = "service, operation, list keys, bound keys, token parameter, size parameter, default size, maximum size"
    return render(credit, columns, aws_rows(package / "data"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("openapi", type=Path, help="the folder of the @octokit/openapi package")
    parser.add_argument("botocore", type=Path, help="the folder of the botocore package")
    parser.add_argument("--output", type=Path, default=DATA, help="the folder to write to")
    arguments = parser.parse_args()
    try:
        tables = {"paging_github.tsv": github_table(arguments.openapi), "paging_aws.tsv": aws_table(arguments.botocore)}
        for name, content in tables.items():
            (arguments.output / name).write_text(content, encoding="utf-8", newline="\n")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
