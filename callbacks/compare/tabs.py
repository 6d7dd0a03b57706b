"""The compare page's tabs."""

from ..tabs import Tabs

TABS = Tabs(
    titles={"curves": "Curves", "networks": "Networks", "tests": "Tests", "blocks": "Blocks"},
    tab_of_option={
        "block": "blocks",
        "measure": "tests",
        "min_share": "networks",
        "zoom": "networks",
    },
)
