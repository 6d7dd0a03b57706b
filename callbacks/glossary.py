"""A line of plain help for each term on the page."""

from dash import html

from .components import definitions, pop_up_menu

TYPES = {
    "parent": "A position and the one directly above it.",
    "sibling": "Two arguments of the same function.",
    "grandparent": "A position and the one two levels above it.",
    "2x-grandparent": "A position and the one three levels above it.",
    "3x-grandparent": "A position and the one four levels above it.",
    "4x-grandparent": "A position and the one five levels above it.",
    "uncle": "A position and a sibling of the one directly above it.",
    "unclassified": "Any other two positions.",
    "fitness": "A position and the fitness node, in the view that has one.",
}
_TERMS = {
    "position": (
        "A place in the prototype tree, over which programs are laid. "
        "It is null where a program has no node."
    ),
    "edge": (
        "One position helps to predict another. "
        "Tree shape, clones and shared ancestry make edges too, so it need not be learned."
    ),
    "strength": (
        "How much one end says about the other, in bits, beyond what the target's other "
        "network parents say."
    ),
    "informative": "An edge whose strength is above 0. The paper counts the others too.",
    "beyond shape": (
        "Stronger among the distinct programs than after shuffles that keep every program's shape. "
        "Ancestry alone makes as many such edges as selection does, under every seed."
    ),
    "twins": ("Programs that differ in just one subtree, which is thus why their fitness differs."),
    "favoured": (
        "An edge beyond shape whose preferred pairing of symbols also makes twins fitter. "
        "With few twins, there is not enough evidence either way."
    ),
    "inert": "Code that probably has no effect, as its twins tie in fitness. Some is unjudged.",
    "drift control": (
        "The same run with selection on random numbers. What it shows too is due to ancestry."
    ),
    "stability": (
        "How often an edge returns when the network is learned again from resampled individuals."
    ),
    "query": (
        "Fix symbols in a position's panel, and the others show their likeliest symbol "
        "and how far they moved."
    ),
    "compelled": (
        "Every network with the same dependencies points this edge the same way. "
        "It does not mean a cause."
    ),
    **TYPES,
    "ratio": "A type's edges, divided by the pairs of positions that could have one.",
    "entropy": "How varied a position is across the population: 0 bits if all programs agree.",
    "BDeu, BIC, qNML": (
        "Scores of how well a network fits, less a price for its size. Nearer to 0 is better."
    ),
    "consensus": (
        "The edges that many of a treatment's runs have. Those of converged runs are mere ties."
    ),
    "band": (
        "In a study, a 95% confidence interval across runs: from two runs for a mean, "
        "from six for a median."
    ),
    "screened": (
        "Only the promising parent sets were scored. "
        "Certify scores them all, and bounds the best score."
    ),
}
_KEYS = "Space plays and pauses, ← and → step, and Escape clears the selection."


def layout() -> html.Details:
    return pop_up_menu("Help", [definitions(_TERMS), html.Small(_KEYS)], "sheet glossary")
