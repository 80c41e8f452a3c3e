from . import datasets as datasets
from . import pp as pp
from . import tl as tl
from ._core.errors import InputError as InputError
from ._core.errors import InputWarning as InputWarning
from ._core.settings import settings as settings
from .io._read import read as read
from .sed._matches import sed_matches as sed_matches
from .sed._paper import SEDNaiveBayes as SEDNaiveBayes
from .sed._paper import SEDNeighbors as SEDNeighbors

__version__: str
from . import pl as pl
from .io._model_file import load as load
from .panel._classifier import PanelClassifier as PanelClassifier
from .sed._classifier import SEDClassifier as SEDClassifier
