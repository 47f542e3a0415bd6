"""Drives the lessons by keyboard, and reads the screen as a person would."""

from contextlib import asynccontextmanager

from confmat_tui.lessons import open_lessons
from confmat_tui.lessons.progress import Run
from tests.tui.driving import User, running

# For each step: keys that get it wrong, words from the explanation, then keys that get it right from there.
# The answers are worked out from the text of the lessons, not read from their files. "=" types the text after it.
WALKS = {
    "outcomes": [
        ("enter", "only what it says", "down enter"),
        ("down enter", "You swapped the two", "up right enter"),
        ("enter", "what you are looking for, and", "2 enter"),
        ("up enter", 'row is right, but you want the answer "fire"', "left enter"),
        ("enter", 'column is right, but you want the truth "fine"', "down enter"),
        ("enter", "positive does not mean good", "3 enter"),
        ("down enter", "Those are false positives", "up right enter"),
    ],
    "reading": [
        ("down down enter", "That is a total", "up up right enter"),
        ("=356 enter", '356 counts all that were called "cat"', "=400 enter"),
        ("=527 enter", "527 counts the true negatives", "=600 enter"),
        ("=400 enter", '400 counts all that really are "cat"', "=356 enter"),
        ("=140 enter", "must add up to 140", "=30 enter"),
        ("enter", "adds up to 70, so it cannot be", "down right enter"),
    ],
    "accuracy": [
        ("=0.1 enter", "all the wrong answers on top", "=90% enter"),
        ("Y enter", "Not yet", "n"),
        ("=85 enter", "85 counts the misses", "=0 enter"),
        ("enter", "Those are true positives", "down right enter"),
        ("enter", "405 against 85", "down enter"),
    ],
    "recall": [
        ("=0.6 enter", '30 / 50: you divided by all that were called "knife"', "=30/40 enter"),
        ("down =0 enter", "recall is 0.750, and should be 1", "up right =0"),
        ("=1 enter", "you put the misses on top", "=0 enter"),
        ("N enter", "Not yet", "Y"),
        ("enter", "look for FP in TP / (TP + FN)", "up enter"),
    ],
    "precision": [
        ("=0.6 enter", 'you divided by all that really are "spam"', "=.75 enter"),
        ("right enter", "Those are false negatives", "down left enter"),
        ("=0.01 enter", "That is 1 / 100", "=1 enter"),
        ("=5 enter", "Not yet", "backspace"),
        ("enter", "thieves who get away", "2 enter"),
    ],
    "f1": [
        ("=0.66 enter", "plain average", "=0.6 enter"),
        ("up enter", "precision is 0.700, and should be 0.9", "up left left"),
        ("up right enter", "F1 is 0.700", "up"),
        ("=90 enter", "TN is 90, and should be at least 9000", "=00"),
        ("enter", "accuracy, and it is 80%", "3 enter"),
    ],
    "flip": [
        ("enter", 'should be "healthy"', "p"),
        ("enter", "now the positive answer", "2 enter"),
        ("2 enter", "0.749 becomes 0.847", "3 enter"),
        ("=527/644 enter", 'all that were not called "cat"', "=0.88 enter"),
        ("enter", "Not yet", "p"),
    ],
    "classes": [
        ("down right right enter", "You swapped the two", "down left enter"),
        ("=6 enter", "6 counts the misses", "=21 enter"),
        ("p enter", "recall is 0.800", "p"),
        ("=0.845 enter", "large classes more say", "=0.6 enter"),
        ("2 enter", "only 10 of the 200", "1 enter"),
        ("=8 enter", "should read 2, 0, 8", "left =0"),
    ],
    "choosing": [
        ("enter", "A makes 100, and B makes 60", "2 enter"),
        ("enter", "lets 55 frauds through", "2 enter"),
        ("enter", "everyone tested", "3 enter"),
        ("< enter", "prevalence is 0.400", "=<<<<<<"),
        ("enter", "still one number", "2 enter"),
    ],
    "threshold": [
        ("enter", "0.3 is below 0.5", "2 enter"),
        ("right enter", "should be at least 0.95", "left*8"),
        ("left enter", "should be at least 0.97", "right*7"),
        ("enter", "equally common", "3 enter"),
        ("enter", "luck", "2 enter"),
    ],
    "small-samples": [
        ("enter", "FN is 1, and should be 2", "+"),
        ("enter", "down to 0.60", "2 enter"),
        ("=90 enter", "should read 90, 10", "right =10"),
        ("enter", "only 5 faults", "2 enter"),
        ("=10,000 enter", "10,000 counts all the cases", "=8 enter"),
        ("enter", "17 faults where the old one found 16", "2 enter"),
    ],
}


class Learner(User):
    async def play(self, keys):
        for word in keys.split():
            name, _, times = word.partition("*")
            for key in list(name[1:]) if name.startswith("=") else [name] * int(times or 1):
                await self.app.press(key, key if len(key) == 1 else None)
        await self.pilot.pause(0)

    @property
    def script(self):
        """The left half of an 80-column screen, as running text."""
        return " ".join(" ".join(line[1:39] for line in self.lines[2:-2]).split())


@asynccontextmanager
async def learning(lesson=None, entry=None, request=None, **settings):
    async with running(request, **settings) as user:
        if lesson is not None:
            await user.app.attempt(lambda: open_lessons(user.app, Run(lesson, entry)))
            await user.settle()
        yield Learner(user.app, user.pilot)
