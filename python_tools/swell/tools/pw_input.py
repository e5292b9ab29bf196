"""A pw.x input as text that can be edited. What it means is for the program's reader to say."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

STRING = r"""'[^'\n]*'|"[^"\n]*\""""
COMMENT = re.compile(rf"({STRING})|[!#].*")
NAMELIST = re.compile(rf"&(?!end\b)(\w+)((?:{STRING}|[^'\"/&])*)(?:/|&end\b)", re.IGNORECASE)
KEYWORD = re.compile(rf"{STRING}|([a-z]\w*\s*(?:\([^)]*\))?)\s*=", re.IGNORECASE)
CARD = re.compile(r"(ATOMIC_\w+|K_POINTS|CELL_PARAMETERS|CONSTRAINTS|HUBBARD)(.*)", re.IGNORECASE)
PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


@dataclass
class Card:
    option: str
    lines: list[str]


@dataclass
class PwInput:
    namelists: dict[str, dict[str, str]] = field(default_factory=dict)
    cards: dict[str, Card] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> PwInput:
        """For an input that is known to be valid."""
        text = COMMENT.sub(lambda found: found[1] or "", text.translate(PLAIN_PUNCTUATION))
        first = re.search(r"^\s*&", text, re.MULTILINE)
        text = text[first.start() if first else 0 :]
        result = cls({name.lower(): _assignments(body) for name, body in NAMELIST.findall(text)})
        card = Card("", [])
        for line in filter(None, map(str.strip, NAMELIST.sub("", text).splitlines())):
            if heading := CARD.match(line):
                card = result.cards[heading[1].upper()] = Card(heading[2].strip(" \t{}()"), [])
            else:
                card.lines.append(line)
        return result

    def set(self, namelist: str, **values: str | float | bool) -> None:
        for keyword, value in values.items():
            self.namelists.setdefault(namelist, {})[keyword] = _literal(value)

    def remove(self, namelist: str, *keywords: str) -> None:
        """With all their subscripts."""
        entries = self.namelists.get(namelist, {})
        for key in [key for key in entries if key.split("(")[0] in keywords]:
            del entries[key]

    def set_mesh(self, mesh: Iterable[int], shift: Iterable[int] = (0, 0, 0)) -> None:
        row = "  ".join(" ".join(map(str, numbers)) for numbers in (mesh, shift))
        self.cards["K_POINTS"] = Card("automatic", [row])

    def __str__(self) -> str:
        order = ["control", "system", "electrons", "ions", "cell"]  # pw.x insists on it.
        lines = []
        for name in [
            name for name in dict.fromkeys([*order, *self.namelists]) if name in self.namelists
        ]:
            entries = self.namelists[name].items()
            lines += [f"&{name.upper()}", *(f"  {key} = {value}" for key, value in entries), "/"]
        for name, card in self.cards.items():
            lines += [f"{name} {card.option}".rstrip(), *(f"  {line}" for line in card.lines)]
        return "\n".join(lines) + "\n"


def format_vector(vector: Iterable[float]) -> str:
    return " ".join(f"{round(value, 12) + 0.0:16.12f}" for value in vector)


def _literal(value: str | float | bool) -> str:
    if isinstance(value, bool):
        return ".true." if value else ".false."
    if isinstance(value, str):
        return f'"{value}"' if "'" in value else f"'{value}'"
    return f"{value:.12g}"


def _assignments(body: str) -> dict[str, str]:
    keywords = [found for found in KEYWORD.finditer(body) if found[1]]
    ends = [*(found.start() for found in keywords[1:]), len(body)]
    entries: dict[str, str] = {}
    for found, end in zip(keywords, ends, strict=False):
        key = "".join(found[1].lower().split())
        entries.pop(key, None)  # The last assignment wins, also over a section of an array.
        entries[key] = body[found.end() : end].strip().rstrip(",").replace("\n", " ")
    return entries
