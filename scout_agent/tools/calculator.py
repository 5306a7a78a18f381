"""calculator: for a figure that research needs on its way. A report's figures are its Writer's."""

from scout_agent.errors import SourceError
from scout_agent.llm.parsing import Shape
from scout_agent.report import arithmetic
from scout_agent.tools.tool import Observation, StepContext, Tool


class Calculator(Shape):
    expression: str


async def calculate(_: StepContext, call: Calculator) -> Observation:
    try:
        result = arithmetic.calculate(call.expression).result
    except arithmetic.BadFormula as error:
        raise SourceError(f"cannot calculate that: {error}") from None
    return Observation(f"= {result}", result)


CALCULATOR = Tool("calculator", Calculator, calculate, "Evaluate a sum, such as (172 - 198) / 198.")
