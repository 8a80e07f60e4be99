"""Every solver, by the name that `method` takes."""

from rfopt.solvers.gradient_descent import GradientDescent
from rfopt.solvers.levenberg_marquardt import LevenbergMarquardt
from rfopt.solvers.minimax import Minimax
from rfopt.solvers.newton import Newton
from rfopt.solvers.protocol import Job, Solver
from rfopt.solvers.stochastic_descent import StochasticDescent

SOLVERS: dict[str, Solver] = {
    "gradient-descent": GradientDescent(),
    "stochastic-gradient-descent": StochasticDescent(),
    "newton": Newton(),
    "levenberg-marquardt": LevenbergMarquardt(),
    "minimax": Minimax(),
}


def methods(job: Job) -> list[str]:
    """`auto` is not a solver: it is each job's own sequence of them."""
    return ["auto", *(name for name, solver in SOLVERS.items() if job in solver.jobs)]
