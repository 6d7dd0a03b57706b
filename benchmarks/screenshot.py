"""The README's picture: the explorer's first screen, on one of the tutorial's runs."""

import io
import os
import re
import runpy
import tempfile
from pathlib import Path

from browsing import chromium, serving
from measure import PICTURES, ROOT
from PIL import Image

from gpgm_core import open_run

SEED = 4
LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 120_000
DRAWN = (
    "#network path.js-line",
    "#edge-quantity path.js-line",
    "#findings li:nth-child(3) button",
)
SETTLING_MS = 3000


def record(folder: Path) -> str:
    """Record one run with the tutorial's script, and return its name."""
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", tutorial, re.S)
    script = folder / "evolve.py"
    script.write_text(code, encoding="utf-8")
    defined = runpy.run_path(str(script))
    name = f"real-{SEED}"
    defined["evolve"](name, SEED, defined["tools"].selTournament)
    open_run(name).wait()
    return name


def first_screen(workspace: Path, name: str) -> Image.Image:
    with serving(workspace) as address, chromium() as browser:
        page = browser.new_page(viewport=LAPTOP, color_scheme="light")
        page.goto(f"{address}?run={name}&generation=20", timeout=PATIENCE_MS)
        for part in DRAWN:
            page.wait_for_selector(part, state="attached", timeout=PATIENCE_MS)
        page.wait_for_timeout(SETTLING_MS)
        return Image.open(io.BytesIO(page.screenshot()))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder, "workspace")
        os.environ["GPGM_WORKSPACE"] = str(workspace)
        name = record(Path(folder))
        picture = first_screen(workspace, name)
    path = PICTURES / "dashboard.png"
    with_palette = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    with_palette.save(path, optimize=True)
    print(f"Wrote {path}: {path.stat().st_size / 1000:.0f} kB.")


if __name__ == "__main__":
    main()
