"""Seeded text that does not repeat, with words as unevenly common as real ones."""

import random
from array import array
from operator import itemgetter

_COMMON = """the to and of a in is it for that with this on as be from not if test file return
function value type error import const self data name""".split()
_SYLLABLES = [start + vowel for start in "bdfgklmnprstvz" for vowel in "aeiou"]
_MARKS = ["\n", "\n   ", "\n       ", "=", "(", ")", "{", "}", "->", '""', "0,", "12:", "//"]
# A text is two random bytes a word, each pair an index into a table of this size.
_SLOTS = 1 << 16


class Words:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        ranked = [*_COMMON, *(self.coin() for _ in range(30_000))]
        weights = [1 / (rank + 2.7) for rank in range(len(ranked))]
        self._prose = chance.choices(ranked, weights, k=_SLOTS)
        self._code = [chance.choice(_MARKS) if chance.random() < 0.3 else w for w in self._prose]

    def coin(self, syllables=0):
        return "".join(self.chance.choices(_SYLLABLES, k=syllables or self.chance.randint(1, 4)))

    def drift(self):
        """Swap a few of the rarer slots for new words, so that the vocabulary grows with the history."""
        for _ in range(10):
            slot = self.chance.randrange(_SLOTS // 8)
            self._prose[slot] = self._code[slot] = self.coin(4)

    def word(self):
        return self._prose[self.chance.getrandbits(16)]

    def prose(self, count):
        return self._text(self._prose, count)

    def code(self, count):
        return self._text(self._code, count)

    def _text(self, table, count):
        slots = array("H", self.chance.randbytes(2 * max(2, int(count))))
        return " ".join(itemgetter(*slots)(table))
