"""How many short files each library for encodings reads rightly, and how fast.

The files are tables and programs of 3 to 30 lines, in ASCII but for one to four names. A file is
read rightly if the encoding that is detected gives back its text. Libraries that are not installed
are left out: ``pip install charset-normalizer faust-cchardet chardetng-py``.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import chardet

from gpgm_core.readers.text import DETECTED_ENCODINGS, detect_encoding

FILES = 100
WESTERN = "température Größe año café Länge été précision Höhe durée São_Paulo Zürich vitesse_é µm"
CYRILLIC = "скорость масса Время давление температура да нет Москва длина возраст класс"
JAPANESE = "温度 速度 質量 はい いいえ 東京 クラス 長さ 年齢 圧力 データ"
ALL = f"{WESTERN} {CYRILLIC} {JAPANESE}"
LATE_NAMES = {"utf-8": "é", "cp1252": "café", "cp1251": "скорость", "cp932": "温度"}
KINDS = [
    ("ascii", "speed mass"),
    ("utf-8", ALL),
    ("utf-8", "é µ π θ x² Δt ° λ × −1"),
    ("utf-8-sig", ALL),
    ("utf-16", ALL),
    ("utf-16-le", ALL),
    ("utf-16-be", ALL),
    ("utf-32", ALL),
    ("utf-32-le", ALL),
    ("latin-1", WESTERN),
    ("cp1252", f"{WESTERN} coût_€ cœur l’eau"),
    ("cp1251", CYRILLIC),
    ("koi8-r", CYRILLIC),
    ("cp932", JAPANESE),
    ("euc-jp", JAPANESE),
]


def texts(words: str) -> Iterator[str]:
    draw = random.Random(0)
    for number in range(FILES):
        names = draw.choices(words.split(), k=draw.randint(1, 4))
        rows = range(draw.randint(2, 29))
        if number % 3 == 0:
            lines = ["generation,fitness,program"]
            for row in rows:
                name = names[row % len(names)]
                lines.append(f'{row // 5},{draw.random():.3f},"add(x, mul({name}, {row}))"')
        elif number % 3 == 1:
            lines = [",".join(["id", *names])]
            for row in rows:
                lines.append(",".join([str(row), *(f"{draw.random():.2f}" for _ in names)]))
        else:
            lines = ["size;weight;class"]
            for row in rows:
                lines.append(f"{row};{draw.randint(1, 99)};{names[row % len(names)]}")
        yield "\n".join(lines) + "\n"


def is_read_rightly(detect: Callable, data: bytes, text: str) -> bool:
    try:
        return data.decode(detect(data) or "ascii").lstrip("\ufeff") == text
    except (UnicodeError, LookupError):
        return False


def detectors() -> dict[str, Callable]:
    """Return, by name, each installed library's function from bytes to an encoding."""
    found: dict[str, Callable] = {"gpgm": detect_encoding}
    found["chardet"] = lambda data: chardet.detect(data)["encoding"]
    if find_spec("charset_normalizer"):
        normalizer = import_module("charset_normalizer")

        def among_ours(data: bytes) -> str | None:
            match = normalizer.from_bytes(data, cp_isolation=list(DETECTED_ENCODINGS)).best()
            return match.encoding if match else None

        found["charset-normalizer, our list"] = among_ours
    if find_spec("cchardet"):
        cchardet = import_module("cchardet")
        found["faust-cchardet"] = lambda data: cchardet.detect(data)["encoding"]
    if find_spec("chardetng_py"):
        found["chardetng-py"] = partial(import_module("chardetng_py").detect, allow_utf8=True)
    return found


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def milliseconds(detect: Callable, data: bytes) -> int:
    start = time.process_time()
    detect(data)
    return round(1000 * (time.process_time() - start))


def main() -> None:
    found = detectors()
    print_row(f"Right, of {FILES}", *found)
    for encoding, words in KINDS:
        for_each_library = []
        for detect in found.values():
            right = [is_read_rightly(detect, text.encode(encoding), text) for text in texts(words)]
            for_each_library.append(sum(right))
        print_row(f"{encoding}, as in {words.split()[-1]}", *for_each_library)

    row = '1,0.25,"add(x, y)"\n'
    for encoding, name in LATE_NAMES.items():
        text = row * 3000 + f"1,0.5,{name}\n" * 3
        right = [is_read_rightly(detect, text.encode(encoding), text) for detect in found.values()]
        print_row(f"{encoding} after 57 KB of ASCII", *right)

    for encoding, name in {"ascii": "x", **LATE_NAMES}.items():
        head = (row.replace("x", name) * 60_000).encode(encoding)[: 2**20]
        times = [milliseconds(detect, head) for detect in found.values()]
        print_row(f"ms for 1 MB of {encoding}", *times)


if __name__ == "__main__":
    main()
