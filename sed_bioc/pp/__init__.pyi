from ._collapse_genes import collapse_genes as collapse_genes
from ._drop_missing_genes import drop_missing_genes as drop_missing_genes
