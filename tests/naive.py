"""Slow and obvious versions of what the kernels compute. They share no code with the product."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations
from math import comb, lgamma, log, log2, prod


def family_score(columns, states, child, parents, sample_size=1.0, score="bdeu"):
    """Each score in its textbook form."""
    per_context = sample_size / prod(len(states[parent]) for parent in parents)
    per_cell = per_context / len(states[child])
    contexts = defaultdict(Counter)
    for *context, value in zip(*(columns[name] for name in (*parents, child)), strict=True):
        contexts[tuple(context)][value] += 1
    if score != "bdeu":
        rows, q, r = (
            len(columns[child]),
            prod(len(states[parent]) for parent in parents),
            len(states[child]),
        )
        fit = sum(
            n * log(n / counts.total()) for counts in contexts.values() for n in counts.values()
        )
        return fit - (
            log(rows) / 2 * q * (r - 1) if score == "bic" else regret(rows, q * r) - regret(rows, q)
        )
    return sum(
        lgamma(per_context)
        - lgamma(per_context + counts.total())
        + sum(lgamma(per_cell + count) - lgamma(per_cell) for count in counts.values())
        for counts in contexts.values()
    )


@cache
def regret(rows, states):
    """Kontkanen and Myllymäki's recurrence, in exact fractions."""
    sums = [
        1,
        sum(
            Fraction(comb(rows, h) * h**h * (rows - h) ** (rows - h), rows**rows)
            for h in range(rows + 1)
        ),
    ]
    for k in range(1, states - 1):
        sums.append(sums[-1] + Fraction(rows, k) * sums[-2])
    return log(sums[states - 1].numerator) - log(sums[states - 1].denominator)


def network_score(columns, states, edges, **options):
    return sum(
        family_score(columns, states, child, [a for a, b in edges if b == child], **options)
        for child in columns
    )


def best_score(columns, states, max_parents=3, **options):
    """Try every order, and every parent set that it allows."""
    family = cache(lambda child, parents: family_score(columns, states, child, parents, **options))

    @cache
    def best_family(child, earlier):
        sets = (
            parents
            for size in range(max_parents + 1)
            for parents in combinations(sorted(earlier), size)
        )
        return max(family(child, parents) for parents in sets)

    return max(
        sum(best_family(child, frozenset(order[:at])) for at, child in enumerate(order))
        for order in permutations(columns)
    )


def information(first, second, given):
    """Conditional mutual information in bits, from its definition."""
    rows = [(a, b, tuple(rest)) for a, b, *rest in zip(first, second, *given, strict=True)]
    with_a, with_b = Counter((a, z) for a, _, z in rows), Counter((b, z) for _, b, z in rows)
    alone = Counter(z for *_, z in rows)
    return sum(
        n / len(rows) * log2(n * alone[z] / (with_a[a, z] * with_b[b, z]))
        for (a, b, z), n in Counter(rows).items()
    )


def nodes_by_path(program):
    """Map each node's path from the root to its (name, arity), by recursion over prefix order."""
    remaining, found = iter(program), {}

    def visit(path):
        found[path] = symbol = next(remaining)
        for k in range(symbol[1]):
            visit((*path, k))

    visit(())
    return found
