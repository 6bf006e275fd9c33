"""Lowers library calls to the shared ops. A row of `knowledge/data/python.toml` names its model here."""

from lintrules.frontends.python.library import data, files, jq_binding, mutation, processes, reports, text
from lintrules.frontends.python.library.model import Models

MODELS: Models = {
    **data.MODELS,
    **files.MODELS,
    **jq_binding.MODELS,
    **mutation.MODELS,
    **processes.MODELS,
    **reports.MODELS,
    **text.MODELS,
}
