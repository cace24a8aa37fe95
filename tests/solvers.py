"""Functions that run a solver at its default tolerance, each with its true gradient.

Each takes a random generator, and returns (f, a point, the gradient there). The gradients are
worked out by hand, at an answer that is right to rounding.
"""

import numpy as np
from scipy import integrate, optimize
from scipy.sparse.linalg import cg

from ad_lesson import fit_weights, minimize_on_simplex


def penalised_weights(rng, solve):
    D, y, score = rng.normal(size=(15, 6)), rng.normal(size=15), rng.normal(size=6)
    p = rng.uniform(0, 4)

    def rows(p):
        return np.vstack([D, np.exp(p / 2) * np.eye(6)]), np.append(y, np.zeros(6))

    used = fit_weights(*rows(p)).x > 1e-9
    count = used.sum()
    K = np.ones((count + 1, count + 1))
    K[:-1, :-1], K[-1, -1] = D[:, used].T @ D[:, used] + np.exp(p) * np.eye(count), 0
    x = np.linalg.solve(K, np.append(y @ D[:, used], 1))[:-1]
    moves = np.linalg.solve(K, np.append(-np.exp(p) * x, 0))[:-1]
    return lambda p: score @ solve(*rows(p)), p, score[used] @ moves


def simplex(rng):
    def solve(X, y):
        return minimize_on_simplex(
            lambda x: np.sum((X @ x - y) ** 2), np.ones(6) / 6, jac=lambda x: 2 * (X @ x - y) @ X
        ).x

    return penalised_weights(rng, solve)


def weights(rng):
    return penalised_weights(rng, lambda X, y: fit_weights(X, y).x)


def ridge(rng, solve):
    D, b, score = rng.normal(size=(40, 20)), rng.normal(size=20), rng.normal(size=20)
    p = rng.uniform(-2, 3)

    def matrix(p):
        return D.T @ D + np.exp(p) * np.eye(20)

    inverse = np.linalg.inv(matrix(p))
    return lambda p: score @ solve(matrix(p), b), p, -np.exp(p) * score @ inverse @ inverse @ b


def conjugate_gradients(rng):
    return ridge(rng, lambda A, b: cg(A, b)[0])


def bfgs(rng, is_jac_given=True):
    b, score, p = rng.normal(size=3), rng.normal(size=3), rng.uniform(0.3, 3)

    def loss(u, p):
        return np.sum(np.cosh(u - b)) + p * u @ u / 2

    def slopes(u, p):
        return np.sinh(u - b) + p * u

    def f(p):
        jac = slopes if is_jac_given else None
        return score @ optimize.minimize(loss, np.zeros(3), (p,), jac=jac).x

    u = optimize.fsolve(slopes, b / 2, (p,), xtol=1e-12)
    return f, p, score @ (-u / (np.cosh(u - b) + p))


def bfgs_by_differences(rng):
    return bfgs(rng, is_jac_given=False)


def brentq(rng):
    def f(p):
        return optimize.brentq(lambda u: u**5 + u - p, -10, 10)

    p = rng.uniform(0.1, 30)
    return f, p, 1 / (5 * f(p) ** 4 + 1)


def halving(rng):
    def f(p):
        low, high = 0, 4
        while high - low > width:
            middle = (low + high) / 2
            low, high = (middle, high) if middle**3 < p else (low, middle)
        return low

    width, p = 10 ** rng.uniform(-12, -4), rng.uniform(0.1, 30)
    return f, p, p ** (-2 / 3) / 3


def logistic_growth(rng):
    end, p = rng.uniform(1, 4), rng.uniform([0.3, 0.05], [1.5, 0.5])

    def f(p):
        return integrate.solve_ivp(lambda t, u: p[0] * u * (1 - u), (0, end), [p[1]]).y[0, -1]

    u = 1 / (1 + (1 / p[1] - 1) * np.exp(-p[0] * end))
    return f, p, u * (1 - u) * np.array([end, 1 / (p[1] * (1 - p[1]))])


def spring(rng):
    end, p = rng.uniform(1, 6), rng.uniform(0.5, 3)

    def f(p):
        return integrate.solve_ivp(lambda t, u: [u[1], -p * p * u[0]], (0, end), [1, 0]).y[0, -1]

    return f, p, -end * np.sin(p * end)


def orbit(rng, tolerance, rounds):
    def f(p, tolerance=tolerance, rounds=rounds):
        u = p[0]
        for _ in range(rounds):
            u, before = p[0] + p[1] * np.sin(u), u
            if abs(u - before) < tolerance:
                break
        return u

    p = rng.uniform([0.2, 0.2], [3, 0.85])
    u = f(p, 0, 1000)
    return f, p, np.array([1, np.sin(u)]) / (1 - p[1] * np.cos(u))


def loop_to_a_tolerance(rng):
    return orbit(rng, 10 ** rng.uniform(-10, -4), 1000)


def loop_of_fifty_rounds(rng):
    return orbit(rng, 0, 50)


SOLVERS = [simplex, weights, conjugate_gradients, bfgs, bfgs_by_differences, brentq, halving]
SOLVERS += [logistic_growth, spring, loop_to_a_tolerance, loop_of_fifty_rounds]
