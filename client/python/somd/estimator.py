"""A Self-Organizing Map for scikit-learn."""

import inspect
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from somd import frames, v1
from somd.client import Client
from somd.maps import Map
from somd.portable import PortableMap, default_client, map_file
from somd.rows import Rows

_ROLES = [field.name for field in v1.RoleChoices.DESCRIPTOR.fields]
_TRAINING = [field.name for field in v1.TrainOptions.DESCRIPTOR.fields if field.name != "seed"]
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys([*_TRAINING, *_ROLES]),
    "n_clusters": None,
    "cluster_method": None,
    "output": "position",
    "random_state": None,
    "progress": None,
    "client": None,
}
_OUTPUTS = ("position", "distances", "prototype")


class SOM(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a map on a somd server. It normalises the columns itself, and takes NaN as missing.

    Parameters
    ----------
    size, lattice, normalize, ... : default=None
        Every field of the API's TrainOptions, such as `size=(10, 8)` or `algorithm="sequential"`.
    labels, ignore, one_hot, ... : default=None
        Every field of RoleChoices.
    n_clusters : int or "auto", default=None
        Clusters the units, so that `predict` gives clusters.
    cluster_method : {"ward", "connected", "kmeans"}, default=None
    output : {"position", "distances", "prototype"}, default="position"
        What `transform` gives: the winner's row and column, the distance to every unit (of at
        most 1,000), or the winner's prototype in original units.
    random_state : int or RandomState, default=None
        The seed. None is 0, so fits repeat.
    progress : bool or callable, default=None
    client : somd.Client, default=None
        Without one, the server is found as `som` finds it.

    Attributes
    ----------
    map_ : somd.Map
        For pictures, quality and the rest.
    codebook_ : ndarray of shape (units, features)
    n_features_in_, feature_names_in_
    """

    def __init__(self, size: Any = None, **parameters: Any) -> None:
        _SIGNATURE.bind(self, size, **parameters)
        self.__dict__.update(_DEFAULTS, size=size, **parameters)

    def fit(self, X: Rows, y: object = None) -> Self:
        """Trains on an array, or on a pandas, Polars or Arrow table. `y` is not used."""
        if self.output not in _OUTPUTS:
            raise ValueError(f"output must be one of {', '.join(_OUTPUTS)}, not {self.output!r}")
        rows = self._checked(X, reset=True)
        options = {name: getattr(self, name) for name in [*_TRAINING, *_ROLES]}
        options |= {"seed": _seed(self.random_state), "progress": self.progress}
        trained = PortableMap.train(self._client(), rows, **options)
        if self.n_clusters is not None:
            k = None if self.n_clusters == "auto" else self.n_clusters
            trained = trained.cluster(k, method=self.cluster_method)
        self._map = trained
        return self

    def predict(self, X: Rows) -> NDArray[np.int64]:
        """Each row's unit, or with `n_clusters` its cluster from 0. -1 if it has no known value."""
        found = self._winners(X)
        answer = np.maximum(found["cluster"] - 1, -1) if "cluster" in found else found["unit"]
        return np.asarray(answer, np.int64)

    def fit_predict(self, X: Rows, y: object = None) -> NDArray[np.int64]:
        return self.fit(X).predict(X)

    def transform(self, X: Rows) -> NDArray[np.float64]:
        """What `output` says. NaN for a row without a known value."""
        if self.output == "distances":
            return self._distances(X)
        found = self._winners(X)
        if self.output == "prototype":
            result: NDArray[np.float64] = self.codebook_[found["unit"]].astype(np.float64)
        else:
            result = np.column_stack([found[axis] for axis in self._axes()]).astype(np.float64)
        result[found["unit"] < 0] = np.nan
        return result

    def score(self, X: Rows, y: object = None) -> float:
        """Minus the quantization error, so that greater is better."""
        rows, options = self._query(X)
        return -self.map_.quality(rows, **options).quantization_error

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        if self.output == "prototype":
            names = [name or f"x{i}" for i, name in enumerate(self.map_.features()["name"])]
        elif self.output == "distances":
            names = [f"unit{unit}" for unit in range(self._units())]
        else:
            names = self._axes()
        return np.array(names, object)

    @property
    def map_(self) -> PortableMap:
        check_is_fitted(self)
        held: PortableMap = self._map
        if held.client is not self._client():
            held = self._map = PortableMap(self._client(), held.info, held.file)
        return held

    @property
    def codebook_(self) -> NDArray[Any]:
        return self.map_.codebook()

    def save_map(self, name: str) -> Map:
        """Keeps the map on the server, as a new revision of `name`."""
        return self.map_.copy_to(self._client(), name)

    @classmethod
    def from_map(cls, stored: Map, **parameters: Any) -> Self:
        """A fitted estimator with a copy of a server's map."""
        estimator = cls(**parameters)
        estimator._map = PortableMap(estimator._client(), stored.info, map_file(stored))
        return estimator

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_map")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _client(self) -> Client:
        client: Client = self.client or default_client()
        return client

    def _checked(self, X: Rows, reset: bool) -> Rows:
        """Named columns are left for the server, which matches them in any order."""
        if frames.is_frame(X):
            if reset:
                validate_data(self, X, skip_check_array=True)
            return X
        if np.ma.is_masked(X):
            X = X.astype(np.float64).filled(np.nan)
        if not reset and hasattr(self, "feature_names_in_"):
            return check_array(X, ensure_all_finite=False)
        return validate_data(self, X, reset=reset, ensure_all_finite=False)

    def _query(self, X: Rows) -> tuple[Rows, dict[str, Any]]:
        check_is_fitted(self)
        rows = self._checked(X, reset=False)
        # Without names, the roles alone say which columns are not features.
        has_names = self.map_.info.columns.first[0].name != ""
        roles = {} if has_names else {name: getattr(self, name) for name in _ROLES}
        return rows, {"device": self.device, **roles}

    def _winners(self, X: Rows, **more: Any) -> dict[str, NDArray[Any]]:
        rows, options = self._query(X)
        return self.map_.winners(rows, **options, **more)

    def _distances(self, X: Rows) -> NDArray[np.float64]:
        found = self._winners(X, k=self._units())
        ranks = ["", *range(2, self._units() + 1)]
        units = np.column_stack([found[f"unit{rank}"] for rank in ranks])
        nearest_first = np.column_stack([found[f"distance{rank}"] for rank in ranks])
        distances = np.full(units.shape, np.nan)
        np.put_along_axis(distances, units, nearest_first, axis=1)
        return distances

    def _axes(self) -> list[str]:
        return ["row", "col", "layer"] if self.map_.info.options.size.layers > 1 else ["row", "col"]

    def _units(self) -> int:
        size = self.map_.info.options.size
        return size.rows * size.cols * max(size.layers, 1)


def _seed(random_state: Any) -> Any:
    if random_state is None or isinstance(random_state, Integral):
        return random_state
    return check_random_state(random_state).randint(2**31)


def _signature() -> inspect.Signature:
    """scikit-learn, and a notebook's help, read the parameters from here."""
    kind = inspect.Parameter
    parameters = [
        kind(
            name, kind.POSITIONAL_OR_KEYWORD if name == "size" else kind.KEYWORD_ONLY, default=value
        )
        for name, value in _DEFAULTS.items()
    ]
    return inspect.Signature([kind("self", kind.POSITIONAL_ONLY), *parameters])


_SIGNATURE = SOM.__init__.__signature__ = _signature()  # type: ignore[attr-defined]
