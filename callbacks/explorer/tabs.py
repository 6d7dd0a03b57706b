"""The tabs under the slider, each for one kind of question. Only the open one is computed."""

from enum import StrEnum

from ..tabs import Tabs


class Tab(StrEnum):
    CURVES = "curves"
    PROGRAMS = "programs"
    DESCENT = "descent"
    CHECKS = "checks"


TABS = Tabs(
    titles={
        Tab.CURVES: "Curves",
        Tab.PROGRAMS: "Blocks and programs",
        Tab.DESCENT: "Descent",
        Tab.CHECKS: "Checks on the model",
    },
    tab_of_option={
        "block": Tab.PROGRAMS,
        "sort": Tab.PROGRAMS,
        "page": Tab.PROGRAMS,
        "draw": Tab.CHECKS,
    },
)
