"""Generated programs, for property tests."""

from hypothesis import strategies as st

from gpgm_core.trees.population import Population, Symbol

TERMINALS = [Symbol(name, 0) for name in ("x", "y", "0.5", "null")]
FUNCTIONS = [Symbol("sin", 1), Symbol("-", 1), Symbol("-", 2), Symbol("*", 2), Symbol("if", 3)]
SYMBOLS = FUNCTIONS + TERMINALS


def programs_of(functions, terminals):
    def calls(arguments):
        def call(function):
            chosen = st.lists(arguments, min_size=function.arity, max_size=function.arity)
            return chosen.map(
                lambda programs: [function, *(symbol for program in programs for symbol in program)]
            )

        return st.sampled_from(functions).flatmap(call)

    return st.recursive(
        st.sampled_from(terminals).map(lambda symbol: [symbol]), calls, max_leaves=12
    )


programs = programs_of(FUNCTIONS, TERMINALS)
populations = st.lists(programs, min_size=1, max_size=8).map(
    lambda found: Population.of(
        SYMBOLS, [tuple(map(SYMBOLS.index, program)) for program in found + found[:2]]
    )
)
