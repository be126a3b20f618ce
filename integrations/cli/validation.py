"""Turns a model's complaints about a user's settings into one clear error."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from core.support.errors import UnderstudyError, unknown_name


def validated[Model: BaseModel](
    model: type[Model], fields: Mapping[str, Any], kind: str, where: str
) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        # A misspelt name also makes the right one missing; it is the better thing to report.
        problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise unknown_name(kind, name, model.model_fields, where) from error
        if problem["type"] == "missing":
            raise UnderstudyError(f"{where}: {name} is missing", f"Add the {kind}.") from error
        raise UnderstudyError(f"{where}: {name} is {problem['input']!r}", f"{problem['msg']}.") from error
