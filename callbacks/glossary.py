"""The Help menu, which explains each term on the page."""

from dash import html

from .components import definitions, pop_up_menu

TYPES = {
    "parent": "The edge joins a position to the one directly above it in the tree.",
    "sibling": "The edge joins two arguments of the same function.",
    "grandparent": "The edge joins a position to the one two levels above it.",
    "2x-grandparent": "The edge joins a position to the one three levels above it.",
    "3x-grandparent": "The edge joins a position to the one four levels above it.",
    "4x-grandparent": "The edge joins a position to the one five levels above it.",
    "uncle": "The edge joins a position to a sibling of the position directly above it.",
    "unclassified": "The edge joins two positions that are related in none of the other ways.",
    "fitness": "The edge joins a position to the fitness node, which only some views have.",
}
_TERMS = {
    "position": (
        "A position is a place in a program's tree, such as the root's first argument. "
        "All programs are laid over one prototype tree, so that their positions line up. "
        "A program that has no node at a position has the value null there."
    ),
    "edge": (
        "An edge joins two positions if the symbol at one helps to predict the symbol at the "
        "other. Tree shape, copies and shared ancestry all make edges, so an edge alone does not "
        "show that the population has learned anything."
    ),
    "strength": (
        "An edge's strength is how much its source tells you about its target, in bits, "
        "once you know the sources of the target's other edges."
    ),
    "informative": (
        "An edge is informative if its strength is above 0. "
        "To count edges as Hemberg et al. do, choose all edges instead."
    ),
    "beyond shape": (
        "An edge is beyond shape if it becomes clearly weaker when the symbols are shuffled "
        "between programs in a way that keeps each program's shape. "
        "Shared ancestry makes such edges as readily as selection does, and does so in every run."
    ),
    "twins": (
        "Twins are programs that differ in only one subtree. "
        "If their fitness differs, that subtree is the reason."
    ),
    "favoured": (
        "An edge beyond shape is favoured if the pairs of symbols that are unusually common at "
        "its two ends also make twins fitter. "
        "If there are few twins, gpgm cannot tell, and says that there is not enough evidence."
    ),
    "inert": (
        "Code is inert if twins that differ in it have the same fitness, so that it probably has "
        "no effect. Code that has no twins cannot be judged."
    ),
    "block": (
        "A block is a subtree, such as x*y, wherever it sits in a program. "
        "Its share is the fraction of the individuals that contain it."
    ),
    "drift control": (
        "A drift control repeats a run, but selects on random numbers instead of fitness. "
        "If the control shows a pattern too, then that pattern is no evidence of learning."
    ),
    "stability": (
        "An edge's stability is how often it is found again when the network is learned from "
        "random resamples of the individuals."
    ),
    "query": (
        "To make a query, click a position and fix its symbol in the panel. Every other position "
        "then shows its likeliest symbol, and how much your choice changed its probabilities."
    ),
    "compelled": (
        "An edge is compelled if it points the same way in every network that describes the same "
        "dependencies. This does not mean that one end causes the other."
    ),
    **TYPES,
    "ratio": (
        "The ratio of an edge type is the number of its edges, "
        "divided by the number of pairs of positions that could have such an edge."
    ),
    "entropy": (
        "A position's entropy measures how much its symbol varies across the population. "
        "It is 0 bits if all programs agree."
    ),
    "BDeu, BIC, qNML": (
        "These scores measure how well a network fits the programs, with a penalty for its size. "
        "A score that is nearer to 0 is better."
    ),
    "consensus": (
        "In a study, a treatment's consensus network has the edges that many of its runs share. "
        "In runs that have converged, many networks fit equally well, "
        "so shared edges only reflect how that tie is broken."
    ),
    "band": (
        "In a study, the band around a curve is a 95% confidence interval across the runs. "
        "It needs at least two runs for a mean, and six for a median."
    ),
    "screened": (
        "A network is screened if, to save time, only the promising sets of network parents were "
        "scored. Certify scores them all, and finds a score that no network can exceed."
    ),
}
_KEYS = "The space bar plays and pauses, ← and → move by one step, and Escape clears the selection."


def layout() -> html.Details:
    return pop_up_menu("Help", [definitions(_TERMS), html.Small(_KEYS)], "sheet glossary")
