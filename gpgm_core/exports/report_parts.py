"""The parts of a report: one HTML page that needs nothing else.

Each function escapes the text that it is given, and returns HTML. Where it takes ``parts``, those
are HTML already.
"""

import base64
import gzip
from collections.abc import Iterable, Sequence
from html import escape

from gpgm_core.analysis.tables import Columns
from gpgm_core.exports.readable import Rounded, header_of, readable
from gpgm_core.figures.marks import INK, MUTED, Size
from gpgm_core.figures.on_screen import FONT
from gpgm_core.viewing.view import View

# These are in pixels. A figure chooses its own height, so that its whole legend fits.
CURVE_WIDTH = 480  # Two such curves fit side by side, and one can still be read on a phone.
FULL_WIDTH = 980

_STYLE = (
    f"body {{ color: {INK}; font: 16px/1.5 {FONT} }} .note, figcaption {{ color: {MUTED} }}"
    + """
body { max-width: 1000px; margin: 24px auto; padding: 0 16px; overflow-wrap: break-word;
  background: white }
h1, h2, h3 { line-height: 1.25; break-after: avoid }
h2 { margin-top: 1.8em; padding-top: 0.6em; border-top: 1px solid #dde2e8 }
p, li { max-width: 50em }
li { margin-block: 0.4em }
ul { padding-left: 1.2em }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px }
a { color: #0b62a4 }
.note, figcaption { font-size: 14px }
figure { margin: 12px 0; break-inside: avoid }
figure .note { margin: 0 }
svg { display: block; max-width: 100%; height: auto }
.grid { display: grid; gap: 0 24px;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 380px), 1fr)) }
.wide svg { min-width: 860px }
iframe { display: block; border: 0 }
code, pre { font-size: 13px }
pre { padding: 12px; background: #f4f6f8; white-space: pre-wrap; columns: 17em }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 3px 16px 3px 0; border-bottom: 1px solid #dde2e8; text-align: left;
  vertical-align: baseline }
th { vertical-align: bottom }
tr { break-inside: avoid }
.number { text-align: right }
td.number, td.short { white-space: nowrap }
td.long { min-width: 14em; overflow-wrap: anywhere }
/* What is too wide scrolls, and a shadow shows the side on which there is more. */
.wide, .formula { overflow-x: auto }
.wide { margin-block: 12px; background:
  linear-gradient(to left, white 50%, transparent) right / 40px 100% no-repeat local,
  linear-gradient(to left, #0003, transparent) right / 14px 100% no-repeat }
.on-paper, .on-phone { display: none }

.formula { padding-block: 8px; font: 18px/1.6 "STIX Two Text", Cambria, "Times New Roman", serif }
.fraction { display: inline-grid; margin: 2px 3px; font-size: max(0.92em, 13px);
  line-height: 1.3; text-align: center; vertical-align: middle }
.numerator { border-bottom: 1px solid }
.exponent, .subscript { font-size: max(0.72em, 10px) }
.exponent { white-space: nowrap; line-height: 1; vertical-align: 0.65em }
.subscript { line-height: 0; vertical-align: -0.25em }

@media screen and (max-width: 900px) { .on-phone { display: block } }
@media print {
  body { margin: 0; font-size: 10.5pt }
  nav, .on-screen { display: none }
  .on-paper { display: block }
  .grid { grid-template-columns: 1fr 1fr }
  .wide, .formula { overflow: visible; background: none }
  .wide svg, td.long { min-width: 0 }
  table, .note, figcaption { font-size: 9pt }
  th, td { padding-right: 12px }
}
"""
)
_UNPACK_FRAME = """
for (const frame of document.querySelectorAll("iframe[data-packed]")) {
  const bytes = Uint8Array.from(atob(frame.dataset.packed), (letter) => letter.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  new Response(unpacked).text().then((page) => { frame.srcdoc = page; });
}
"""
_LONGEST_UNBROKEN = 28  # A cell with more characters than this may wrap.

HOW_TO_READ = (
    "Programs are laid over one common tree, whose places are called positions. An edge joins two "
    "positions if the symbol at one helps to predict the symbol at the other.",
    "An edge is a statistical dependency. It does not show that evolution has learned anything, "
    "and an arrow does not show a cause. The shape of trees and copies of one program make edges "
    "too.",
    "An edge is beyond shape if the shape of the trees does not explain it. Shared ancestry alone "
    "makes such edges, even when selection is random.",
    "Only a favoured edge has been shown to bear on fitness. The evidence comes from twins, which "
    "are programs that differ in just one subtree. With few twins, a useful edge can be missed.",
    "Code is called inert if twins that differ there have the same fitness.",
    "Fitness is the value that the run itself recorded. It does not show how well a program does "
    "on new data.",
)
"""What a reader of any report needs to know."""


def page(title: str, introduction: Iterable[str], sections: dict[str, list[str]]) -> bytes:
    """Return a page from the parts of its introduction, and those of each section by its title."""
    links = []
    body = []
    for number, (heading, parts) in enumerate(sections.items(), 1):
        links.append(f'<a href="#section-{number}">{escape(heading)}</a>')
        body += [f'<h2 id="section-{number}">{escape(heading)}</h2>', *parts]
    lines = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{escape(title)}</title><link rel="icon" href="data:,">',
        f"<style>{_STYLE}</style>",
        f"<h1>{escape(title)}</h1>",
        *introduction,
        f"<nav>{' '.join(links)}</nav>",
        *body,
    ]
    return "\n".join(lines).encode()


def subheading(text: str) -> str:
    return f"<h3>{escape(text)}</h3>"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def options_note(view: View) -> list[str]:
    """Name the options with which a report was made, if any is not the usual one."""
    phrases = []
    for name, value in view.model_dump(exclude_defaults=True).items():
        shown = ", ".join(map(str, value)) if isinstance(value, tuple) else value
        phrases.append(f"{name.replace('_', ' ')} {shown}")
    return [note(f"The report's options: {'; '.join(phrases)}.")] if phrases else []


def code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def bullets(parts: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{part}</li>" for part in parts) + "</ul>"


def how_to_read(*further: str) -> list[str]:
    """Return the parts of the section on how to read a report."""
    return [bullets(escape(text) for text in (*HOW_TO_READ, *further))]


def figure(svg: bytes, caption: str = "") -> str:
    """Return a figure that shrinks to fit the window, from the content of an SVG file."""
    text = svg.decode()
    element = text[text.index("<svg") :]
    below = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
    return f"<figure>{element}{below}</figure>"


def labelled(label: str, part: str) -> str:
    """Keep a part together with a note above it."""
    return f"<figure>{note(label)}{part}</figure>"


def grid(parts: Iterable[str]) -> str:
    return f'<div class="grid">{"".join(parts)}</div>'


def wide(part: str) -> str:
    """Let a part scroll sideways in a narrow window, where it would be too small to read."""
    return f'<div class="wide" tabindex="0">{part}</div>'


def embedded(content: bytes, size: Size, title: str, on_paper: str) -> str:
    """Return a frame that holds another page, which is compressed. Print shows a part instead."""
    packed = base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
    width, height = size
    frame = (
        f'<iframe title="{escape(title)}" width="{width}" height="{height}" '
        f'data-packed="{packed}"></iframe>'
    )
    return (
        f'<div class="on-screen"><p class="note on-phone">Drag sideways to see all of it.</p>'
        f"<noscript>{note('This part needs JavaScript.')}</noscript>{wide(frame)}</div>"
        f'<div class="on-paper">{on_paper}</div><script>{_UNPACK_FRAME}</script>'
    )


def table(columns: Columns) -> str:
    """Return a table with readable headers and rounded numbers."""
    contents = [readable(column) for column in columns.values()]
    kinds = [_kind_of(cells) for cells in contents]
    lines = ["<table><thead>", _row("th", [header_of(name) for name in columns], kinds), "<tbody>"]
    lines += [_row("td", cells, kinds) for cells in zip(*contents, strict=True)]
    return wide("\n".join([*lines, "</table>"]))


def _kind_of(cells: list[Rounded | str]) -> str:
    """Return the class in the style sheet that suits a column."""
    texts = [cell for cell in cells if isinstance(cell, str) and cell]
    if not texts:
        return "number"
    return "long" if max(map(len, texts)) > _LONGEST_UNBROKEN else "short"


def _row(tag: str, cells: Sequence[Rounded | str], kinds: list[str]) -> str:
    row = "<tr>"
    for cell, kind in zip(cells, kinds, strict=True):
        row += f'<{tag} class="{kind}">{escape(str(cell))}</{tag}>'
    return row
