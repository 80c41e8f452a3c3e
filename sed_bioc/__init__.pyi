from . import datasets as datasets
from . import pl as pl
from . import pp as pp
from . import tl as tl
from ._core.errors import InputError as InputError
from ._core.errors import InputWarning as InputWarning
from ._core.settings import settings as settings
from ._load import load as load
from .io._read import read as read
from .panel._classifier import PanelClassifier as PanelClassifier
from .sed._classifier import SEDClassifier as SEDClassifier
from .sed._matches import sed_matches as sed_matches
from .sed._paper import SEDNaiveBayes as SEDNaiveBayes
from .sed._paper import SEDNeighbors as SEDNeighbors

__version__: str
