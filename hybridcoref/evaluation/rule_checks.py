"""Running the examples of a rule file."""

from hybridcoref.parsing.parser import Parser
from hybridcoref.pipeline.domain import load_rules
from hybridcoref.sieves.diagnostics import Outcome, run_example
from hybridcoref.sieves.engine import Sieves
from hybridcoref.sieves.rules import Rule


def check_rules(file: str, domain: str | None, parser: Parser) -> tuple[list[str], bool]:
    """A report on the rules that this file or built-in domain defines, and whether all pass."""
    rules = load_rules(file) if domain is None else load_rules(domain, file)
    inherited = rules.base.rules if rules.base else ()
    sieves, lines, results = Sieves(rules), [], []
    for rule in (rule for rule in rules.rules if rule not in inherited):
        outcomes = [run_example(rule, example, sieves, parser.parse) for example in rule.examples]
        lines += _report(rule, outcomes)
        results += [outcome.passed for outcome in outcomes]
    lines.append(f"{file} is valid; {sum(results)} of {len(results)} examples pass.")
    return lines, all(results)


def _report(rule: Rule, outcomes: list[Outcome]) -> list[str]:
    lines = [rule.name if outcomes else f"{rule.name} has no examples"]
    for outcome in outcomes:
        lines.append(f"  {'ok  ' if outcome.passed else 'FAIL'} {outcome.example}")
        if not outcome.passed:
            lines.append(f"  got  {outcome.found}")
        lines += [f"  note {word!r} would not be found as a mention" for word in outcome.not_found]
    if outcomes and not rule.forbid and not any(outcome.fired for outcome in outcomes):
        lines.append("  note this rule made no link in any of its examples")
    return lines
