"""The commands, with their flags and arguments."""

from importlib.metadata import entry_points

import typer

from tests.releases.surface.comparison import REQUIRED


def describe_commands():
    app = entry_points(group="console_scripts")["graphlabel"].load()
    return _describe(typer.main.get_command(app))


def _describe(command):
    described = {name: _describe(each) for name, each in getattr(command, "commands", {}).items()}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    required = []
    for parameter in command.params:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
        traits = list(map(str, parameter.type_descriptor.choices or ()))
        traits += ["without a value"] * bool(getattr(parameter, "is_flag", False))
        traits += ["repeatable"] * parameter.multiple
        traits += [f"from ${parameter.envvar}"] * bool(parameter.envvar)
        described |= {name: {trait: {} for trait in traits} for name in names}
        required += [max(names, key=len)] * parameter.required
    return described | {REQUIRED: required}
