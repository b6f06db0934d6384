"""Writes a small text, and what gensim's Phrases makes of it. Made with gensim 4.4.0."""

import random
from pathlib import Path

from gensim.models.phrases import Phrases  # type: ignore[import-untyped]

HERE = Path(__file__).parent
PARTS = (
    "new york,new york times,ice cream,hot dog,san francisco,very very very,red wine,new,york,"
    "times,ice,hot,dog,red,wine,cream,the,the,the,a,a,in,in,we,saw,ate,old,park,rain,bus,and,and"
)


def write(name: str, sentences: list[list[str]]) -> None:
    (HERE / name).write_text("".join(" ".join(words) + "\n" for words in sentences))


def main() -> None:
    rng = random.Random(1)
    parts = PARTS.split(",")
    text = [" ".join(rng.choices(parts, k=rng.randint(1, 8))).split() for _ in range(80)]
    write("text.txt", text)
    write("npmi.txt", list(Phrases(text, min_count=3, threshold=0.25, scoring="npmi")[text]))
    for name in ("mikolov.txt", "mikolov_twice.txt"):
        text = list(Phrases(text, min_count=2, threshold=1.5)[text])
        write(name, text)


if __name__ == "__main__":
    main()
