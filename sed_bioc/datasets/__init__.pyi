from ._beer import beer_lung as beer_lung
from ._chiaretti import chiaretti_leukemia as chiaretti_leukemia
from ._de_souto import ramaswamy_tumors as ramaswamy_tumors
from ._de_souto import yeoh_leukemia as yeoh_leukemia
from ._geo import geo as geo
from ._simulate import simulate as simulate
