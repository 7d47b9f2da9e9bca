"""A forward search for the terms that a ridge regression lacks, as in MARS (Friedman, 1991)."""

from itertools import product

import numpy as np

from ahb.models.gain import Gains
from ahb.models.knots import knot_gains
from ahb.models.ridge import GroupRidge
from ahb.models.terms import DIFFERENCE, SHAPES, SHARED, Factor, Product, Term, product_values

_KNOTS, _KNOTS_IN_REFINING = 7, 12
_MOST_FACTORS = 3
_MOST_ATOMS = 250
_SHORTLIST = 16
_TERMS_PER_PASS, _MISSES_PER_PASS = 8, 3
_LEAST_GAIN = 25  # chi-squared: about what the best of the many candidates gains by chance
_WORTH_REFINING = 0.4 * _LEAST_GAIN
_STEPS, _HINGES = ("above", "below", "side"), ("rise", "fall")


class TermSearch:
    """Rough scores shortlist products of atoms, and exact ones choose among these.

    An atom is a feature's line, or its step at a quantile. A term acts in one of the `modes`:
    alike in both arms, as a difference between them, or in one alone.
    """

    def __init__(
        self, scaled: np.ndarray, features: np.ndarray, arms: list[slice], root: np.ndarray
    ) -> None:
        """`features` come the most relevant first. `root` is the root of each row's weight."""
        self.scaled, self.arms, self.root = scaled, arms, root.astype(np.float32)
        self.modes = [SHARED] if len(arms) == 1 else [SHARED, DIFFERENCE, (1.0, 0.0), (0.0, 1.0)]
        self.mode_by_arm = np.array(self.modes, np.float32)[:, : len(arms)]
        counts = [rows.stop - rows.start for rows in arms]
        self.mode_by_row = self.mode_by_arm.repeat(counts, axis=1) * self.root
        self.found: list[Term] = []
        self.atoms, self.cuts = _atoms(scaled, features)
        self.values = product_values([(atom,) for atom in self.atoms], scaled)
        self.values -= self.values.mean(axis=1, keepdims=True)
        self.values /= np.sqrt(np.vecdot(self.values, self.values) / len(root))[:, None]
        self.squares = self.values**2
        weighted = self.squares * self.root
        self.pair_sizes = [weighted[:, rows] @ weighted[:, rows].T for rows in arms]

    def next_terms(self, ridge: GroupRidge) -> list[Term]:
        """Terms that add clearly to the fit, if any."""
        gains = Gains(ridge)
        products = self._shortlist(gains.residuals) if self.atoms else []
        values = product_values(products, self.scaled)
        values *= self.root

        # Every mode is a sum over the arms, so one product for each arm serves all.
        def times(other: np.ndarray) -> np.ndarray:
            sums = [values[:, rows] @ other[rows] for rows in self.arms]
            return np.tensordot(self.mode_by_arm, sums, 1)

        squares = [np.vecdot(values[:, rows], values[:, rows]) for rows in self.arms]
        sizes = self.mode_by_arm**2 @ squares
        explained = (times(gains.basis) ** 2).sum(axis=2)
        features = [{factor.feature for factor in each} for each in products]
        terms: list[Term] = []
        missed: list[set[int]] = []
        while products and len(terms) < _TERMS_PER_PASS and len(missed) < _MISSES_PER_PASS:
            scores = gains.from_sums(times(gains.residuals), sizes, explained)
            scores *= [each not in missed for each in features]
            if scores.max() < _WORTH_REFINING:
                break
            mode, best = divmod(int(scores.argmax()), len(products))
            factors = self._refined(products[best], self.mode_by_row[mode], gains)
            by_mode = product_values([factors], self.scaled) * self.mode_by_row
            mode = int(gains.of(by_mode).argmax())
            if gains.robust(by_mode[mode]) < _LEAST_GAIN:
                missed.append(features[best])
                continue
            terms.append(Term(factors, self.modes[mode]))
            explained += times(gains.include(by_mode[mode])) ** 2
        self.found += terms
        return terms

    def _shortlist(self, residuals: np.ndarray) -> list[Product]:
        """The most promising atoms, pairs of atoms, and products of a found term with an atom."""
        parts = (
            term.factors[:k] + term.factors[k + 1 :]
            for term in self.found
            for k in range(len(term.factors) + 1)
        )
        parents = [part for part in dict.fromkeys([(), *parts]) if len(part) < _MOST_FACTORS]
        stems = parents + [(atom,) for atom in self.atoms]
        scores = self._rough_scores(parents, residuals)

        # A smooth fit hides most of a lone step from the score, so each feature's best goes in.
        products, feature_of = parents[1:], np.array([atom.feature for atom in self.atoms])
        for feature in list(self.cuts)[:_SHORTLIST]:
            atom = self.atoms[np.where(feature_of == feature, scores[0], -1).argmax()]
            products += [(form,) for form in self._forms(atom, hinges=True)]
        seen = set()
        order = _highest(scores[1:].ravel(), 100 * _SHORTLIST)
        for stem, last in zip(*np.divmod(order, len(self.atoms)), strict=True):
            factors, is_pair = (*stems[stem + 1], self.atoms[last]), stem + 1 >= len(parents)
            if (key := (is_pair, *sorted(factor.feature for factor in factors))) in seen:
                continue
            seen.add(key)
            forms = [self._forms(factor, hinges=False) for factor in factors]
            products += product(*forms) if is_pair else [(*factors[:-1], f) for f in forms[-1]]
            if len(seen) == _SHORTLIST:
                break
        return list(dict.fromkeys(products))

    def _rough_scores(self, parents: list[Product], residuals: np.ndarray) -> np.ndarray:
        """For each parent and then each atom, times each atom, with the old coefficients fixed."""
        own, sums, sizes = product_values(parents, self.scaled) * self.root, [], []
        stems = np.vstack([own, self.values])
        stems[len(own) :] *= self.root
        stems *= residuals
        for rows, pair_sizes in zip(self.arms, self.pair_sizes, strict=True):
            sums.append(stems[:, rows] @ self.values[:, rows].T)
            sizes.append(np.vstack([own[:, rows] ** 2 @ self.squares[:, rows].T, pair_sizes]))
        moments = np.tensordot(self.mode_by_arm, sums, 1)
        return (moments**2 / (np.tensordot(self.mode_by_arm**2, sizes, 1) + 1e-3)).max(axis=0)

    def _forms(self, atom: Factor, hinges: bool) -> list[Factor]:
        hinges = hinges and len(self.cuts[atom.feature]) > 1
        shapes = ("line",) if atom.shape == "line" else _STEPS
        return [atom._replace(shape=shape) for shape in shapes + _HINGES * hinges]

    def _refined(self, factors: Product, weights: np.ndarray, gains: Gains) -> Product:
        """Move each factor in turn to its best shape and knot, on a coarse grid and then finer."""
        for k, best in enumerate(factors):
            rest = product_values([factors[:k] + factors[k + 1 :]], self.scaled)[0] * weights
            rows = np.flatnonzero(rest)
            x, cuts = self.scaled[rows, best.feature], self.cuts[best.feature]
            shapes, stride = list(SHAPES if len(cuts) > 1 else _STEPS), 0
            while stride != 1:
                stride = -(-len(cuts) // _KNOTS_IN_REFINING)
                knots = np.append(best.knot, cuts[stride // 2 :: stride])
                scores = knot_gains(gains, x, rows, rest[rows], shapes, knots)
                shape, knot = divmod(int(scores.argmax()), len(knots))
                best = Factor(best.feature, shapes[shape], knots[knot])
                shapes, place = [best.shape], int(cuts.searchsorted(best.knot))
                cuts = cuts[max(place - stride, 0) : place + stride]
            factors = (*factors[:k], best, *factors[k + 1 :])
        return factors


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """The start of a stable sort from the highest down, without sorting the rest."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def _atoms(scaled: np.ndarray, features: np.ndarray) -> tuple[list[Factor], dict[int, np.ndarray]]:
    """Also each feature's possible knots: the points midway between its values."""
    atoms: list[Factor] = []
    cuts_of = {}
    for feature in features.tolist():
        if len(atoms) > _MOST_ATOMS:
            break
        ordered = np.sort(scaled[:, feature])
        if len(distinct := np.unique(ordered)) < 2:
            continue
        cuts_of[feature] = cuts = (distinct[1:] + distinct[:-1]) / 2
        quantiles = ordered[np.arange(1, _KNOTS + 1) * len(ordered) // (_KNOTS + 1)]
        knots = cuts[np.unique(np.minimum(cuts.searchsorted(quantiles), len(cuts) - 1))]
        atoms += [Factor(feature, "above", knot) for knot in knots.tolist()]
        if len(distinct) > 2:
            atoms.append(Factor(feature, "line", 0.0))
    return atoms, cuts_of
