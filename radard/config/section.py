"""The base of every part of the config."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator, model_validator


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, keys: Any) -> Any:
        return {} if keys is None else keys

    @field_validator("*")
    @classmethod
    def _paths_start_at_the_config_file(cls, value: Any, info: ValidationInfo) -> Any:
        """A service's working folder is not the one that the config was written in."""
        if not isinstance(value, Path) or not info.context:
            return value
        if value == Path():
            raise ValueError("must name a file or folder")
        try:
            return info.context["folder"] / value.expanduser()
        except RuntimeError:
            raise ValueError("starts with the home folder of an unknown user") from None
