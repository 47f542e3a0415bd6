"""The command line. Heavy modules are imported only on the path that needs them."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from confmat.errors import InputError
from confmat.report import FORMATS, format_of
from confmat.structs import replace
from confmat_tui.cli.options import Command, HelpByTask, column_options, input_options, request_from
from confmat_tui.process import run_to_the_end

if TYPE_CHECKING:
    from confmat.analysis.request import Request

_HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_EXAMPLES = """\b
Examples:
  confmat                                   samples, lessons and a file picker
  confmat predictions.csv                   explore a file
  confmat old.csv new.csv --truth gold.csv  compare two models
  cat predictions.csv | confmat             read a pipe
  confmat --counts tp=283,fn=117,fp=73,tn=527
  confmat report predictions.csv            print (see confmat report --help)
  confmat why predictions.csv               print where the errors gather
  confmat rows predictions.csv --errors     write the errors, the likeliest wrong labels first
  confmat learn                             short lessons
\b
Shell completion, for bash (or zsh, fish):
  eval "$(_CONFMAT_COMPLETE=bash_source confmat)"
"""
_REPORT_EXAMPLES = """\b
Examples:
  confmat report predictions.csv --format json --output baseline.json
  confmat report predictions.csv --by region --metric f2
  confmat report predictions.csv --positive spam --require 'recall>=0.9'
  confmat report predictions.csv --require 'recall[spam].low>=0.85'
  confmat report predictions.csv --baseline baseline.json --require 'mcc>=baseline-0.01'
  confmat report predictions.csv --baseline baseline.json --require 'recall[*]>=baseline'
\b
Exit status: 0, or 1 when a --require fails, or 2 for bad input or usage.
"""
_WHY_EXAMPLES = """\b
Examples:
  confmat why predictions.csv
  confmat why predictions.csv --of misses --positive spam
  confmat why predictions.csv --cell refund billing    what sets one cell apart from its class
  confmat why old.csv new.csv --of broken              where the new model got worse
"""
_ROWS_EXAMPLES = """\b
Examples:
  confmat rows predictions.csv --errors --top 200 -o review.csv
  confmat rows predictions.csv --errors --where "region = 'west'" --format jsonl
  confmat report predictions.csv --corrections review.csv    after adding a column new_label
"""
_LEARN_EXAMPLES = """\b
Examples:
  confmat learn                                     the list of lessons
  confmat learn 4                                   a lesson, by number or by name
  confmat learn week3.toml                          a lesson of your own
  confmat learn practice --seed 7 --questions 10    the same quiz for a whole class
  confmat learn practice --seed 7 --print           as a worksheet; --answers writes its key
  confmat learn practice predictions.csv            questions about your own file
"""
_theme_option = click.option(
    "--theme",
    type=click.Choice(["dark", "light", "ansi"]),
    envvar="CONFMAT_THEME",
    help="ansi uses the terminal's 16 colours.",
)
_ascii_option = click.option(
    "--ascii", "ascii_only", is_flag=True, envvar="CONFMAT_ASCII", help="Draw with ASCII alone."
)
_output_option = click.option(
    "--output", "-o", type=click.Path(readable=False), metavar="FILE", help="Write here, not to standard output."
)
_WHY_FORMATS = [name for name in FORMATS if name != "svg"]


def _format_option(names: list[str]) -> Callable[[Command], Command]:
    choice = click.Choice(names, case_sensitive=False)
    text = f"Default: {names[0]}, or what --output ends in."
    return click.option("--format", "format_name", type=choice, help=text)


def _format_for(output: str | None, names: list[str]) -> str:
    """The format that the output's name asks for."""
    name = format_of(output or "")
    if name not in names or (output or "").lower().endswith((".pdf", ".png", ".jpg", ".xlsx", ".docx")):
        endings = ", ".join(FORMATS[each] for each in names)
        raise InputError(f"confmat does not write that kind of file. It writes {endings}.")
    return name


@click.command(cls=HelpByTask, context_settings=_HELP, epilog=_EXAMPLES)
@input_options
@click.option("--watch", is_flag=True, help="Follow the file as it grows or is replaced.")
@_theme_option
@_ascii_option
@click.version_option(package_name="confmat", prog_name="confmat")
def explore(theme: str | None, ascii_only: bool, **values: Any) -> int:
    """See what a classifier gets right and wrong, and why a single number would have misled you.

    FILE holds true and predicted labels, scores or a counted matrix. It may be a folder of parts, or - for
    standard input. Several files are models to compare.
    """
    request = _with_pipe(request_from(values))
    if not sys.stdout.isatty():
        return _print_report(request, "text", None, (), (), None)
    from confmat_tui.launch import launch

    return launch(request, theme=theme, ascii_only=ascii_only)


@click.command(cls=HelpByTask, context_settings=_HELP, epilog=_REPORT_EXAMPLES)
@input_options
@_format_option(list(FORMATS))
@_output_option
@click.option("--metric", "metrics", metavar="ID", multiple=True, help="Report this metric too, or 'all'; repeatable.")
@click.option(
    "--require", "requirements", metavar="TEST", multiple=True, help="Fail unless, say, 'f1>=0.8'; repeatable."
)
@click.option(
    "--baseline", type=click.Path(readable=False), metavar="FILE", help="A saved JSON report, for 'f1>=baseline'."
)
def report(
    format_name: str | None,
    output: str | None,
    metrics: tuple[str, ...],
    requirements: tuple[str, ...],
    baseline: str | None,
    **values: Any,
) -> int:
    """Print the matrix, the metrics and the findings."""
    format_name = format_name or _format_for(output, list(FORMATS))
    return _print_report(_with_pipe(request_from(values)), format_name, output, metrics, requirements, baseline)


@click.command(cls=HelpByTask, context_settings=_HELP, epilog=_WHY_EXAMPLES)
@input_options
@click.option(
    "--of",
    type=click.Choice(["errors", "misses", "false-alarms", "broken"]),
    default="errors",
    help="What to explain. Broken cases are those that the first model got right and the second gets wrong.",
)
@click.option("--cell", nargs=2, metavar="ACTUAL PREDICTED", help="Explain one cell of the matrix.")
@_format_option(_WHY_FORMATS)
@_output_option
def why(of: str, cell: tuple[str, str] | None, format_name: str | None, output: str | None, **values: Any) -> int:
    """Print where the errors gather: the conditions on the file's other columns that go with them."""
    format_name = format_name or _format_for(output, _WHY_FORMATS)
    request = _with_pipe(request_from(values))
    from confmat.report.delivery import deliver_causes

    deliver_causes(request, format_name, output, of, cell)
    return 0


@click.command(cls=HelpByTask, context_settings=_HELP, epilog=_ROWS_EXAMPLES)
@input_options
@click.option("--errors", is_flag=True, help="Only the rows that the model got wrong.")
@click.option("--top", type=click.IntRange(0), metavar="N", help="Only the first N rows.")
@_format_option(["csv", "jsonl", "parquet"])
@_output_option
def rows(errors: bool, top: int | None, format_name: str | None, output: str | None, **values: Any) -> int:
    """Write the rows with their true and predicted classes, the likeliest wrong labels first."""
    request = _with_pipe(request_from(values))
    from confmat.report.delivery import deliver_rows

    deliver_rows(request, format_name, output, errors, top)
    return 0


@click.command(context_settings=_HELP, epilog=_LEARN_EXAMPLES)
@click.argument("lesson", required=False, type=click.Path(readable=False))
@click.argument("file", required=False, type=click.Path(readable=False))
@click.option("--seed", type=click.IntRange(0), metavar="N", help="The same seed gives the same questions.")
@click.option("--questions", type=click.IntRange(1, 500), metavar="N", help="Ask this many, and end with a score.")
@click.option(
    "--topic",
    "topics",
    multiple=True,
    metavar="A,B",
    help="cells, metrics, flip, costs; or precision, recall, accuracy, f1, specificity.",
)
@click.option("--save", type=click.Path(readable=False), metavar="FILE", help="Save each answer here, as CSV.")
@click.option("--print", "worksheet", is_flag=True, help="Write the questions as a worksheet.")
@click.option("--answers", is_flag=True, help="Write the worked key.")
@click.option("--output", "-o", type=click.Path(readable=False), metavar="FILE", help="Write it as .txt or .html.")
@column_options
@_theme_option
@_ascii_option
def learn(lesson: str | None, file: str | None, theme: str | None, ascii_only: bool, **values: Any) -> int:
    """Short lessons on a live matrix. LESSON is a number, a name, a lesson file, or "practice".

    FILE and all options but the last three go with practice.
    """
    from confmat_tui.cli import learn as command

    return command.learn(lesson, file, values, theme, ascii_only)


def _with_pipe(request: Request) -> Request:
    piped = not request.files and request.counts is None and sys.stdin is not None and not sys.stdin.isatty()
    return replace(request, files=("-",)) if piped and not stat.S_ISCHR(os.fstat(0).st_mode) else request


def _print_report(
    request: Request,
    format_name: str,
    output: str | None,
    metrics: tuple[str, ...],
    requirements: tuple[str, ...],
    baseline: str | None,
) -> int:
    from confmat.report.delivery import deliver

    return deliver(request, format_name, output, metrics, requirements, baseline)


def run(arguments: list[str]) -> int:
    """The exit status."""
    commands = {"report": report, "why": why, "rows": rows, "learn": learn}
    # Under shell completion the words typed so far come in the environment.
    words = os.environ.get("COMP_WORDS", "").split()[1:] if "_CONFMAT_COMPLETE" in os.environ else arguments
    name = words[0] if words and words[0] in commands else None
    try:
        status = (commands[name] if name else explore).main(
            arguments[bool(name) :], f"confmat {name or ''}".strip(), "_CONFMAT_COMPLETE", standalone_mode=False
        )
    except click.ClickException as error:
        error.show()
        return 2
    except click.Abort as abort:
        # Click takes Ctrl-C and any EOFError for the end of a prompt, and there are no prompts here.
        raise abort.__cause__ or KeyboardInterrupt from None
    except InputError as error:
        print(f"confmat: {error}", file=sys.stderr)
        return 2
    return int(status or 0)


def main() -> None:
    run_to_the_end(lambda: run(sys.argv[1:]))
