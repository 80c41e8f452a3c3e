from ._chiaretti import chiaretti_leukemia as chiaretti_leukemia
from ._simulate import simulate as simulate
