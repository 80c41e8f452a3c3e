from ._chiaretti import chiaretti_leukemia as chiaretti_leukemia
