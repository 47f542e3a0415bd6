"""What `confmat learn` does. Whatever is wrong with its arguments is found before the app starts."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from confmat.errors import InputError
from confmat.structs import Frozen
from confmat.text import counted, visible
from confmat_tui.cli.options import request_from
from confmat_tui.lessons import open_lessons
from confmat_tui.lessons.library import PRACTICE, find_lesson, is_built_in, listing

if TYPE_CHECKING:
    from confmat.analysis.request import Request
    from confmat.analysis.results import Results
    from confmat.explain.practice import Practice


class PracticeOptions(Frozen):
    seed: int | None
    questions: int | None
    topics: tuple[str, ...]
    save: str | None
    worksheet: bool
    answers: bool
    output: str | None

    @property
    def is_on_paper(self) -> bool:
        return self.worksheet or self.answers


def learn(wanted: str | None, file: str | None, values: dict[str, Any], theme: str | None, ascii_only: bool) -> int:
    """Run the command, and return its exit status. `values` holds the options that go with practice."""
    if wanted is None or wanted.casefold() != PRACTICE:
        if file is not None or _any_given(values):
            raise InputError(
                "A FILE and options such as --seed go with practice, as in: confmat learn practice --seed 7 --print"
            )
        return _take_a_lesson(wanted, theme, ascii_only)
    options = PracticeOptions(**{name: values.pop(name) for name in PracticeOptions.__struct_fields__})
    if file is None and _any_given(values):
        raise InputError(
            "To name columns or a class, give a FILE: confmat learn practice predictions.csv --actual truth"
        )
    request = None if file is None else request_from({"files": (file,), "labels": None, "sample": None, **values})
    return _practise(options, request, theme, ascii_only)


def _any_given(values: dict[str, Any]) -> bool:
    return any(value is not None and value is not False and value != () for value in values.values())


def _take_a_lesson(wanted: str | None, theme: str | None, ascii_only: bool) -> int:
    """Play a lesson, or show the list. Without a terminal, check a lesson file or print the list."""
    lesson = None if wanted is None else find_lesson(wanted)
    if sys.stdout.isatty():
        from confmat_tui.launch import run_app

        return run_app(partial(open_lessons, start=lesson), theme, ascii_only)
    if lesson is None or is_built_in(lesson):
        print(listing())
    else:
        print(f"{visible(wanted or '')}: {counted(lesson.length or 0, 'step')}, and no mistakes found.")
    return 0


def _practise(options: PracticeOptions, request: Request | None, theme: str | None, ascii_only: bool) -> int:
    """Ask practice questions in the app, or write them out."""
    from confmat.explain.practice import Practice, find_topics
    from confmat.report.saving import check_target
    from confmat_tui.lessons.practice import new_seed

    _check_combination(options)
    topics = find_topics(name for names in options.topics for name in names.split(","))
    inputs = request.inputs if request else ()
    for path in (options.save, options.output):
        if path is not None:
            check_target(path, inputs)
    own = request.open() if request else None
    practice = Practice(
        new_seed() if options.seed is None else options.seed,
        topics,
        own.counts_evidence if own else None,
        own.positive if own and request and request.positive is not None else None,
    )
    if options.is_on_paper:
        _write_sheets(practice, options, inputs)
        return 0
    return _ask_in_the_app(practice, options, own, theme, ascii_only)


def _check_combination(options: PracticeOptions) -> None:
    if options.answers and not options.worksheet and options.seed is None:
        raise InputError("--answers needs the --seed that stands at the top of the worksheet.")
    if options.output is not None and not options.is_on_paper:
        raise InputError("--output goes with --print or --answers. To keep a learner's answers, use --save FILE.")
    if options.save is not None and options.is_on_paper:
        raise InputError("--save keeps the answers that are given in the app. To write a sheet, use --output FILE.")


def _write_sheets(practice: Practice, options: PracticeOptions, inputs: tuple[str, ...]) -> None:
    from confmat.report.saving import save
    from confmat_tui.lessons.practice import USUAL_LENGTH
    from confmat_tui.lessons.worksheet import Sheet, as_html, as_text

    length = options.questions or USUAL_LENGTH
    wanted = {False: options.worksheet, True: options.answers}
    sheets = [Sheet(practice, length, is_key) for is_key, is_wanted in wanted.items() if is_wanted]
    suffix = Path(options.output or "").suffix.lower()
    if suffix not in ("", ".txt", ".html", ".htm"):
        raise InputError(f"A sheet is written as .txt or .html, and not as {visible(suffix)}. A browser prints .html.")
    text = as_html(sheets) if suffix.startswith(".htm") else as_text(sheets)
    if options.output is None:
        sys.stdout.write(text)
    else:
        save(options.output, lambda file: file.write(text), inputs)


def _ask_in_the_app(
    practice: Practice, options: PracticeOptions, own: Results | None, theme: str | None, ascii_only: bool
) -> int:
    from confmat_tui.lessons.practice import practice_lesson
    from confmat_tui.lessons.run import Run
    from confmat_tui.lessons.score import Score

    lesson = practice_lesson(practice, options.questions, own.name if own else None)
    run = Run(lesson, answers_file=options.save, inputs=own.inputs if own else ())
    if not sys.stdout.isatty():
        raise InputError("Practice is played in a terminal. Add --print to write the questions as a worksheet.")
    from confmat_tui.launch import run_app

    status = run_app(partial(open_lessons, own=own, start=run), theme, ascii_only)
    score = Score.of(run)
    if run.is_finished or score.has_begun:
        print(f"Seed {practice.seed}: you scored {score.points} of {len(score.questions)} ({score.breakdown}).")
        if options.save is not None:
            score.save(options.save, run.inputs)  # If this fails, the learner must hear of it.
            print(f"Your answers are in {visible(options.save)}.")
    return status
