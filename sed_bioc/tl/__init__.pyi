from ._accuracy_by_cutoff import accuracy_by_cutoff as accuracy_by_cutoff
from ._classify import classify as classify
from ._cross_validate import cross_validate as cross_validate
from ._gene_accuracy import accuracy_by_gene_count as accuracy_by_gene_count
from ._gene_accuracy import single_gene_accuracy as single_gene_accuracy
from ._match_scores import match_scores as match_scores
from ._sed_probabilities import sed_probabilities as sed_probabilities
from ._validation import Validation as Validation
