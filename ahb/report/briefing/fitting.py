"""The size of type at which a briefing fills no more than its pages. Nothing is cut to fit.

The height is estimated from the text, since the file runs no script. The measures follow
briefing.css, and are in ems of its body's type.
"""

import html
import math
import re
import unicodedata

# In points: the width of A4 and the height of US Letter, less the margins.
_WIDTH, _HEIGHT = 510, 724
_ONE_PAGE = (10.5, 10, 9.75, 9.5, 9.25, 9)
_TWO_PAGES = (10.5, 10, 9.5, 9, 8.5, 8, 7.5, 7, 6.5)
_LOST_AT_A_BREAK = 16  # the tallest part that stays in one piece
_CHARACTER, _LINE = 0.455, 1.35
_OPENING = re.compile(r"<(\w+)[^>]*?data-fit=\"([^\"]*)\"[^>]*>")
_TAG = re.compile(r"<[^>]*>")


def type_size(body: str) -> float:
    """In points. One page is preferred, as long as that is easy to read."""
    blocks = _blocks(body)
    fitting = [size for size in _ONE_PAGE if _height(blocks, size) * size <= _HEIGHT]
    fitting += [
        size
        for size in _TWO_PAGES
        if (_height(blocks, size) + _LOST_AT_A_BREAK) * size <= 2 * _HEIGHT
    ]
    return next(iter(fitting), _TWO_PAGES[-1])


def _blocks(body: str) -> list[tuple[float, ...]]:
    """`data-fit` gives an element's size of type, share of the width and space around it."""
    blocks = []
    for opening in _OPENING.finditer(body):
        inner = body[opening.end() : body.index(f"</{opening[1]}>", opening.end())]
        text = " ".join(html.unescape(_TAG.sub(" ", inner)).split())
        length = sum(_width(character) for character in text)
        blocks.append((length, *map(float, opening[2].split())))
    return blocks


def _width(character: str) -> float:
    """Against the average of running text."""
    return 2.1 if unicodedata.east_asian_width(character) in "WF" else 1 + character.isupper() / 2


def _height(blocks: list[tuple[float, ...]], size: float) -> float:
    return sum(
        space + _LINE * scale * math.ceil(length * _CHARACTER * scale * size / (share * _WIDTH))
        for length, scale, share, space in blocks
    )
