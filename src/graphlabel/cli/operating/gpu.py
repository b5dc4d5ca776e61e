"""`graphlabel check-gpu`."""

from typing import TYPE_CHECKING, Annotated

import typer

from graphlabel.cli.operating.startup import fail, load_settings

if TYPE_CHECKING:
    from graphlabel.core.device_check import Comparison

_ROW = "{:<36}{:>13}{:>9}{:>9}{:>14}"


def check_gpu(
    device: Annotated[
        str | None, typer.Option(help="The card: cuda or cuda:N.", show_default="the first")
    ] = None,
) -> None:
    """Run a few generated jobs on a GPU and on the CPU, and compare their answers and times."""
    settings = load_settings(device=device)
    if settings.device == "cpu":
        fail("The device is set to 'cpu'. Name the card to check, as in --device cuda.", 2)
    from graphlabel.core import GraphLabelError
    from graphlabel.core.device_check import LEAST_AGREEMENT, compare_encoder, compare_jobs
    from graphlabel.core.engine.devices import describe_card
    from graphlabel.core.text.encoder import EncoderUnavailableError

    card = settings.device.replace("auto", "cuda")
    passed: list[bool] = []
    try:
        typer.echo(describe_card(card))
        typer.echo(_ROW.format("work", "same answers", "CPU, s", "GPU, s", "times faster"))
        passed += map(_show, compare_jobs(card))
        if settings.text_encoder != "none":
            passed.append(_show(compare_encoder(card, settings.text_encoder)))
    except EncoderUnavailableError as error:
        typer.echo(f"Warning: {error.detail} It was not checked.", err=True)
    except GraphLabelError as error:
        fail(error.detail)
    if not all(passed):
        fail(
            f"This card failed the check. Each row needs {LEAST_AGREEMENT:.0%} of the CPU's "
            "answers, and no warning."
        )
    typer.echo("This card gives the CPU's answers.")


def _show(each: "Comparison") -> bool:
    seconds = f"{each.cpu_seconds:.2f}", f"{each.device_seconds:.2f}"
    gain = f"{each.cpu_seconds / each.device_seconds:.1f}"
    typer.echo(_ROW.format(each.work, f"{each.agreement:.2%}", *seconds, gain))
    if each.fault:
        typer.echo(f"Warning: {each.fault}", err=True)
    return each.passed
