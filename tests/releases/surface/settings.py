"""The settings, by their environment variables."""

from typing import Literal, get_args, get_origin

from graphlabel.settings import Settings
from tests.releases.surface.comparison import REQUIRED


def describe_settings():
    prefix = Settings.model_config["env_prefix"]
    fields = {prefix + name.upper(): field for name, field in Settings.model_fields.items()}
    described = {name: _choices(field.annotation) for name, field in fields.items()}
    return described | {REQUIRED: [name for name, field in fields.items() if field.is_required()]}


def _choices(annotation):
    values = get_args(annotation) if get_origin(annotation) is Literal else ()
    return {value: {} for value in values}
