"""What the readers of circuits share."""

from collections.abc import Callable, Sequence

from gatelearn import LimitError, check_arity

Outputs = str | int | Sequence[str | int] | None


def check_inputs(count: int, outputs: Sequence[str], inputs_of: Callable[[int], int]) -> None:
    """Refuse a truth table of too many inputs, and name an output that needs few enough."""
    try:
        check_arity(count)
    except LimitError as error:
        cause, _, remedy = str(error).partition("; ")
        name, fewest = min(
            ((name, inputs_of(at)) for at, name in enumerate(outputs)), key=lambda pair: pair[1]
        )
        try:
            check_arity(fewest)
        except LimitError:
            raise LimitError(f"{cause}, and no output has under {fewest}; {remedy}") from None
        raise LimitError(
            f"{cause}; pick outputs with only the inputs that they depend on, as in "
            f"outputs={name!r} (which has {fewest}), {remedy.partition(', ')[2]}",
            field="outputs",
        ) from None
