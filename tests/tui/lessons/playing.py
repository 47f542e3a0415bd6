"""Drives the lessons by keyboard, and reads the screen as a person would."""

import re
from contextlib import asynccontextmanager
from functools import cached_property, partial

from confmat_tui.lessons import open_lessons
from confmat_tui.lessons.library import find_lesson
from tests.tui.driving import User, running

TALLY = (
    "enter right enter down enter left enter right enter enter up left enter down enter right enter up enter"
    " left enter down right enter"
)
READ = None
# For each step: keys that get it wrong, words from the explanation, then keys that get it right from there.
# The answers are worked out from the text of the lessons, not read from their files. "=" types the text after it.
WALKS = {
    "outcomes": [
        ("enter", "only what the alarm says", "down enter"),
        READ,
        ("down enter", 'the row where the truth is "fire"', f"up {TALLY}"),
        ("enter", "an alarm looks for fires", "2 enter"),
        ("down enter", "You swapped the two", "up right enter"),
        ("up enter", 'row is right, but you need the column for the answer "fire"', "left enter"),
        ("enter", 'column is right, but you need the row where the truth is "fine"', "down enter"),
        ("enter", "positive does not mean good", "3 enter"),
        ("down enter", "Those are the false positives", "up right enter"),
    ],
    "reading": [
        ("down down enter", "That is a total", "up up right enter"),
        ("=356 enter", 'counted the cases that were called "cat"', "=283+117 enter"),
        ("=527 enter", "counted the true negatives", "=600 enter"),
        ("=400 enter", 'counted the cases that really are "cat"', "=356 enter"),
        ("=140 enter", "with the 110 true negatives, they make 140", "=140-110 enter"),
        ("enter", "adds up to 70, so it cannot be", "down right enter"),
    ],
    "accuracy": [
        ("=0.1 enter", "the wrong answers on top", "=(46+44)/100 enter"),
        ("Y enter", "Not yet", "n"),
        ("=85 enter", "counted the misses", "=0 enter"),
        ("enter", "Those are the true positives", "down right enter"),
        ("enter", "405 errors where the first makes 85", "down enter"),
    ],
    "recall": [
        ("=30/30+10 enter", "Use brackets", "=30/(30+10) enter"),
        ("down =0 enter", "recall is 0.750, and it should be 1", "up right =0"),
        ("=1 enter", "You put the misses on top", "=0 enter"),
        ("N enter", "Not yet", "Y"),
        ("enter", "FP is no part of that", "up enter"),
    ],
    "precision": [
        ("=0.6 enter", 'You divided by the cases that really are "spam"', "=.75 enter"),
        ("right enter", "Those are the false negatives", "down left enter"),
        ("=0.01 enter", "That is 1 / 100", "=100% enter"),
        ("=5 enter", "Not yet", "backspace"),
        ("enter", "thieves get away", "2 enter"),
    ],
    "f1": [
        READ,
        ("=0.65 enter", "plain average", "=2*0.9*0.4/(0.9+0.4) enter"),
        ("up enter", "precision is 0.700, and it should be 0.9", "up left left"),
        ("up right enter", "F1 is 0.700", "up"),
        ("=90 enter", "TN is 90, and it should be at least 9000", "=00"),
        ("enter", "accuracy, and that is 71%", "3 enter"),
    ],
    "flip": [
        ("enter", 'should be "healthy"', "p"),
        ("enter", "now the positive answer", "2 enter"),
        ("2 enter", "from 0.749 to 0.847", "3 enter"),
        ("=527/644 enter", 'the cases that were not called "cat"', "=0.88 enter"),
        ("enter", "Not yet", "p"),
        ("enter", "Not yet", "p"),
    ],
    "classes": [
        ("down right right enter", "You swapped the two", "down left enter"),
        ("=6 enter", "counted the misses", "=14+7 enter"),
        ("p enter", "recall is 0.800", "p"),
        ("=0.845 enter", "large classes more say", "=(.9+.8+.1)/3 enter"),
        ("2 enter", "only 10 of the 200", "1 enter"),
        ("=3 enter", "TP is 5, and it should be at least 8", "backspace"),
    ],
    "choosing": [
        ("enter", "Model A makes 100 of them, and model B makes 60", "2 enter"),
        ("=5450 enter", "too low", "=55x500+5x5 enter"),
        READ,
        ("2 enter", "after you see the results", "3 enter"),
        ("enter", "everyone who was tested", "3 enter"),
        ("< enter", "prevalence is 0.400", "=<<<<<<"),
        ("enter", "still one number", "2 enter"),
    ],
    "threshold": [
        READ,
        ("enter", "0.4 is below the threshold of 0.6", "2 enter"),
        ("left enter", "FN is 1, and it should be 0", "left"),
        ("right enter", "should be at least 0.95", "left*8"),
        ("left enter", "should be at least 0.97", "right*7"),
        ("enter", "equally common", "3 enter"),
        ("enter", "luck", "2 enter"),
    ],
    "small-samples": [
        ("enter", "FN is 1, and it should be 2", "+"),
        ("enter", "down to 0.60", "2 enter"),
        ("=90 enter", "needs 90 hits and 10 misses", "right =10"),
        ("enter", "only 5 faulty parts", "2 enter"),
        ("=10,000 enter", "counted all the cases", "=8 enter"),
        ("enter", "17 faulty parts where the old one found 16", "2 enter"),
    ],
    "roc": [
        ("=1/4 enter", "You divided by", "=1/5 enter"),
        ("left enter", "TP is 1, and it should be 2", "left"),
        ("enter", "only a fraud can raise recall", "2 enter"),
        ("left enter", "Press Left again", "left*5"),
        ("enter", "Much more than half", "2 enter"),
        ("=2 enter", "too low", "=1+2 enter"),
        ("enter", "only picks one point", "2 enter"),
    ],
    "pr-curve": [
        ("left enter", "FP is 0, and it should be 1", "left"),
        ("left enter", "Press Left again", "left*5"),
        ("enter", "now it is 100 in 500", "2 enter"),
        ("=0.75 enter", "You divided by", "=3/103 enter"),
        ("left enter", "recall is 0.500", "left*3"),
        ("enter", "stayed at 0.85", "2 enter"),
    ],
    "investigation": [
        READ,
        ("=12 enter", "counted the false alarms", "=21 enter"),
        READ,
        ("enter", "Look again", "2 enter"),
        ("enter", "another place comes first", "2 enter"),
        ("=1 enter", "the misses on top", "=0/19 enter"),
        ("enter", "cannot tell the two apart", "3 enter"),
        READ,
        ("=21 enter", "too many", "=5 enter"),
        READ,
    ],
}


class Learner(User):
    @cached_property
    def lines(self):
        """Read once after each action, because laying the screen out again is slow."""
        return super().lines

    async def settle(self):
        await super().settle()
        vars(self).pop("lines", None)

    async def play(self, keys):
        for word in keys.split():
            name, _, times = word.partition("*")
            for key in list(word[1:]) if word.startswith("=") else [name] * int(times or 1):
                await self.app.press(key, key if len(key) == 1 else None)
        await self.pilot.pause(0)
        vars(self).pop("lines", None)

    @property
    def script(self):
        """The text in the left panel, without its line breaks."""
        return " ".join(" ".join(line[1 : self._text_edge] for line in self.lines[2:-2]).split())

    @property
    def stage(self):
        """The panels on the right."""
        return "\n".join(line[self._text_edge + 1 :] for line in self.lines[1:-1])

    @property
    def _text_edge(self):
        return self.lines[1].index("╮")

    def cells(self):
        """The counts of the first 2×2 on the stage, with its row totals."""
        rows = [re.findall(r"(?<![\w.])\d[\d,]*(?![\d.])", line) for line in self.stage.split("\n")]
        return [[int(count.replace(",", "")) for count in row] for row in rows if len(row) >= 3][:2]


@asynccontextmanager
async def learning(start=None, request=None, **settings):
    """`start` is a lesson's name or path, a lesson, or a run."""
    async with running(request, **settings) as user:
        if start is not None:
            start = find_lesson(start) if isinstance(start, str) else start
            await user.app.attempt(partial(open_lessons, user.app, start=start))
            await user.settle()
        yield Learner(user.app, user.pilot)
