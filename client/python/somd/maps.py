"""One revision of a map, and what can be asked of it."""

import io
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from somd import frames, v1
from somd.access import File
from somd.calls import METHODS, Request, merged
from somd.display import Page, Picture, Table
from somd.errors import warn_of
from somd.options import word_for
from somd.projection import projection_table
from somd.rows import Rows
from somd.session import Session, saved_to, with_file


class Map:
    """A revision on a server, which `info` describes.

    Rows are always raw. `options` are the fields of the call that a method names, and the roles
    of the rows' columns. Methods that change anything return a new revision.
    """

    def __init__(self, session: Session, info: v1.Map) -> None:
        self._session = session
        self.info = info

    @property
    def reference(self) -> str:
        """`NAME@REVISION`, as `som` and the API take it."""
        return f"{self.info.name}@{self.info.revision}"

    def project(self, rows: Rows, **options: Any) -> Any:
        """Each row's unit, in order (StreamProject), such as with `k=2` or `anomalies=True`.

        A pandas, Polars or Arrow table comes back with these columns added. Other rows give a
        `Table`.
        """
        found = self.winners(rows, **options)
        return frames.with_columns(rows, found) if frames.is_frame(rows) else found

    def winners(self, rows: Rows, **options: Any) -> Table:
        """The columns that `project` adds."""
        return projection_table(self._ask("StreamProject", rows, options), self._feature_names)

    def write_projection(self, rows: Rows, path: File, **options: Any) -> None:
        """The same as a file, without holding it in memory (WriteProjection)."""
        self._write("WriteProjection", rows, path, options)

    def quality(self, rows: Rows, **options: Any) -> v1.Quality:
        """The errors, the accuracy of the labels and the drift from training (MeasureQuality)."""
        quality: v1.Quality = self._ask("MeasureQuality", rows, options)
        return quality

    def hits(self, rows: Rows = None, **options: Any) -> Table:
        """How many rows, by default of those it was trained on, each unit wins (CountHits)."""
        return Table.of_lists(self._ask("CountHits", rows, options))

    def measure(self, rows: Rows, measure: str, **options: Any) -> Table:
        """Class, kernel or fuzzy hits, or the distortion, of each unit (MeasureUnits)."""
        reply = self._ask("MeasureUnits", rows, {"measure": measure, **options})
        return Table.of_lists(reply, "names", "values").add_figures(reply.names, reply.values)

    def umatrix(self, **options: Any) -> NDArray[np.float64]:
        """The distances between neighbouring prototypes (GetUMatrix)."""
        reply = self._ask("GetUMatrix", None, options)
        return np.array(reply.values).reshape(reply.rows, reply.cols)

    def write_umatrix(self, path: File, **options: Any) -> None:
        self._write("WriteUMatrix", None, path, options)

    def codebook(self, **options: Any) -> NDArray[Any]:
        """Units by features, in original units unless `normalized=True` (ExportMap)."""
        chunk = self._ask("ExportMap", None, {"file": "npy", **options})
        codebook: NDArray[Any] = np.load(io.BytesIO(chunk.data))
        return codebook

    def features(self) -> Table:
        """The codebook's columns."""
        return Table.of_records(v1.Column, self._ask("ListFeatures", None, {}).columns)

    def history(self) -> Table:
        """A line for each epoch of its training."""
        history = self._ask("ListEpochs", None, {}) or v1.History()
        return Table.of_records(v1.Epoch, history.epochs)

    def trials(self) -> Table:
        """A line for each trial of the search that chose its settings."""
        trials = self.info.tuning.trials
        rows, cols = [each.size.rows for each in trials], [each.size.cols for each in trials]
        table = Table(rows=np.array(rows), cols=np.array(cols))
        table.update(Table.of_records(v1.Trial, trials))
        table["chosen"] = np.arange(len(trials)) == self.info.tuning.chosen
        return table

    def rewrite(self, rows: Rows, rewrite: str, path: File, **options: Any) -> None:
        """Writes the rows normalised, quantised or with their gaps filled (RewriteRows)."""
        self._write("RewriteRows", rows, path, {"rewrite": rewrite, **options})

    def cluster(self, k: int | None = None, rows: Rows = None, **options: Any) -> Self:
        """A revision whose units have clusters; by default it chooses how many (ClusterUnits)."""
        return self._revised(self._ask("ClusterUnits", rows, {"k": k, **options}).map)

    def clusters(self, rows: Rows = None, **options: Any) -> Table:
        """A line for each cluster, with the features that set it apart (ProfileClusters)."""
        clusters = self._ask("ProfileClusters", rows, options).clusters
        table = Table.of_records(v1.Cluster, clusters)
        table["distinctive"] = np.array([_distinction(each) for each in clusters], object)
        return table

    def profiles(self, rows: Rows = None, **options: Any) -> Table:
        """Each feature's mean in each cluster and elsewhere (ProfileClusters)."""
        reply = self._ask("ProfileClusters", rows, {"every_feature": True, **options})
        return Table.of_records(v1.FeatureProfile, reply.features)

    def unit_clusters(self) -> Table:
        return Table.of_lists(self._ask("ListUnitClusters", None, {}))

    def summarize(self, rows: Rows, **options: Any) -> Table:
        """Any columns of the rows, by cluster or by unit (SummarizeRows)."""
        reply = self._ask("SummarizeRows", rows, options)
        return Table.of_lists(reply, "names", "figures").add_figures(reply.names, reply.figures)

    def label(self, rows: Rows, **options: Any) -> Self:
        """A revision whose units have the labels of the rows that they win (LabelUnits)."""
        return self._revised(self._ask("LabelUnits", rows, options))

    def edit_labels(self, action: str, **options: Any) -> Self:
        """A revision with `labels` added to or replaced on the units `items` (EditUnitLabels)."""
        return self._revised(self._ask("EditUnitLabels", None, {"action": action, **options}))

    def unit_labels(self) -> Table:
        return Table.of_lists(self._ask("ListUnitLabels", None, {}) or v1.UnitLabels())

    def label_rows(self, rows: Rows, dataset: str, **options: Any) -> v1.Dataset:
        """Stores the rows with their winners' labels (LabelRows)."""
        stored: v1.Dataset = self._ask("LabelRows", rows, {"dataset": dataset, **options})
        return stored

    def plot(self, *show: str, rows: Rows = None, **options: Any) -> Picture:
        """Panels such as "umatrix+hits" and "components", or an overview (Plot)."""
        return Picture(self._ask("Plot", rows, {"show": show, **options}).data)

    def report(self, rows: Rows = None, **options: Any) -> Page:
        """An interactive page (Report)."""
        return Page(self._ask("Report", rows, options).data)

    def export(self, path: File, **options: Any) -> None:
        """Writes the whole revision to a `.som` file, or else the codebook (ExportMap)."""
        self._write("ExportMap", None, path, options)
        lost = self._ask("ListExportLosses", None, with_file(path, options)).lost
        warn_of([f"{path} lacks the map's {', '.join(lost)}; a .som file has all"] if lost else [])

    def tag(self, tag: str, remove: bool = False) -> None:
        self.info = self._ask("TagMap", None, {"tag": tag, "remove": remove})

    def delete(self) -> None:
        """Deletes this revision alone."""
        self._ask("DeleteMap", None, {})

    def __repr__(self) -> str:
        info, size = self.info, self.info.options.size
        sides = [size.rows, size.cols, *([size.layers] if size.layers > 1 else [])]
        lattice = word_for(v1.Lattice.DESCRIPTOR, info.options.lattice)
        facts = [f"{'x'.join(map(str, sides))} {lattice}", f"{info.columns.feature_count} features"]
        for name in "quantization_error", "topographic_error":
            if info.HasField(name):
                facts.append(f"{name.replace('_', ' ')} {getattr(info, name):.4g}")
        if info.HasField("clusters"):
            facts.append(f"{info.clusters.count} clusters")
        return f"<somd.Map {self.reference}: {', '.join(facts)}>"

    def _ask(
        self,
        method: str,
        rows: Rows,
        options: dict[str, Any],
        consume: Callable[[Iterator[Any]], Any] = merged,
    ) -> Any:
        key = "name" if "name" in METHODS[method].input_type.fields_by_name else "map"
        return self._session.run(Request(method, [rows], {**options, key: self.reference}), consume)

    def _write(self, method: str, rows: Rows, path: File, options: dict[str, Any]) -> None:
        self._ask(method, rows, with_file(path, options), saved_to(path))

    def _revised(self, info: v1.Map) -> Self:
        return type(self)(self._session, info)

    def _feature_names(self) -> list[str]:
        return [name or str(number) for number, name in enumerate(self.features()["name"], 1)]


def _distinction(cluster: v1.Cluster) -> str:
    return ", ".join(
        f"{'high' if each.contrast > 0 else 'low'} {each.name or f'column {each.feature}'}"
        for each in cluster.distinctive
    )
