"""The whole API."""

from typing import Any

from somd import v1
from somd.access import Access, File
from somd.calls import Request, merged
from somd.display import Table
from somd.errors import warn_of
from somd.jobs import Job, run_job
from somd.maps import Map
from somd.progress import Progress
from somd.rows import Rows, is_file
from somd.session import Session, saved_to, with_file


class Client(Session):
    """A server: the one named here or by SOM_SERVER, or else the user's private one.

    Each setting that is not given comes from its variable, such as SOM_TOKEN or SOM_TLS_CA. Any of
    the `tls` settings turns TLS on. A token leaves this host in clear text only if `insecure` is
    set. Calls wait `patience` seconds for a server that has gone away to come back.

    `options` are the fields of the call that a method names, and the roles of the rows' columns.
    A client connects on its first call, and may be shared among threads.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        token_file: File | None = None,
        tls: bool | None = None,
        tls_ca: File | None = None,
        tls_cert: File | None = None,
        tls_key: File | None = None,
        tls_name: str | None = None,
        insecure: bool | None = None,
        patience: float = 60,
    ) -> None:
        access = Access(
            server, token, token_file, tls, tls_ca, tls_cert, tls_key, tls_name, insecure
        )
        super().__init__(access, patience)

    def __repr__(self) -> str:
        return f"somd.Client({self._access.server!r})" if self._access.server else "somd.Client()"

    def status(self) -> v1.ServerStatus:
        status: v1.ServerStatus = self.call("GetStatus")
        return status

    def backup(self, path: File) -> None:
        """Writes a tar file of the server's data folder."""
        self.run(Request("CreateBackup", [], {}), saved_to(path, private=True))

    def train(
        self, rows: Rows, map: str | None = None, *, progress: Progress = None, **options: Any
    ) -> Map:
        """Trains a new revision of `map` and waits for it. An interrupt cancels the job.

        `options` are those of `submit`. The server keeps the rows only with `discard_rows=False`.
        """
        request = _job_request(rows, **{"map": map, "discard_rows": True, **options})
        trained = run_job(self, request, progress)
        warn_of(trained.info.notes)
        return trained

    def tune(
        self, rows: Rows, map: str | None = None, *, progress: Progress = None, **options: Any
    ) -> Map:
        """Like `train`, but first tries `sizes`, `radii` and `seeds` (TuneOptions)."""
        search = v1.TuneOptions.DESCRIPTOR.fields_by_name
        tune = {name: options.pop(name) for name in search if name in options}
        return self.train(rows, map, progress=progress, tune=tune, **options)

    def submit(self, rows: Rows, map: str | None = None, **options: Any) -> Job:
        """Queues training (CreateJob). Rows that are not a dataset become one.

        `options` are the fields of JobSpec and TrainOptions, and `init_from`: a map, or a codebook
        as a file, array or table, which is in original units unless `normalized=True`.
        """
        return Job(self, self.run(_job_request(rows, map=map, **options), merged))

    def job(self, id: int) -> Job:
        return Job(self, self.call("GetJob", id=id))

    def jobs(self) -> list[Job]:
        """Newest first."""
        return [Job(self, info) for info in self._pages("ListJobs", "jobs")]

    def map(self, name: str) -> Map:
        """`NAME` is the latest revision, and `NAME@2` and `NAME@prod` are others."""
        return Map(self, self.call("GetMap", name=name))

    def maps(self, name: str | None = None) -> list[Map]:
        """The latest revision of each map, or the revisions of one."""
        return [Map(self, info) for info in self._pages("ListMaps", "maps", name=name)]

    def import_map(self, name: str, source: Rows, **options: Any) -> Map:
        """Adds a revision from a `.som` file, or from a codebook and its `size` (ImportMap)."""
        return Map(self, self.call("ImportMap", source, name=name, **options))

    def delete_map(self, name: str) -> None:
        """`NAME` deletes every revision, and `NAME@...` one."""
        self.call("DeleteMap", name=name)

    def add_dataset(self, name: str, rows: Rows, **options: Any) -> v1.Dataset:
        dataset: v1.Dataset = self.call("CreateDataset", rows, name=name, **options)
        warn_of(dataset.notes)
        return dataset

    def dataset(self, name: str) -> v1.Dataset:
        dataset: v1.Dataset = self.call("GetDataset", name=name)
        return dataset

    def datasets(self) -> list[v1.Dataset]:
        return self._pages("ListDatasets", "datasets")

    def columns(self, dataset: str) -> Table:
        return Table.of_records(v1.Column, self.call("ListColumns", name=dataset).columns)

    def export_dataset(self, name: str, path: File, **options: Any) -> None:
        request = Request("ExportDataset", [], {"name": name, **with_file(path, options)})
        self.run(request, saved_to(path))

    def edit_row_labels(self, rows: Rows, dataset: str, action: str, **options: Any) -> v1.Dataset:
        """Stores the rows as `dataset`, with `labels` added or replaced (EditRowLabels)."""
        edited: v1.Dataset = self.call(
            "EditRowLabels", rows, dataset=dataset, action=action, **options
        )
        return edited

    def delete_dataset(self, name: str) -> None:
        self.call("DeleteDataset", name=name)


def _job_request(
    rows: Rows, init_from: Rows = None, normalized: bool = False, **options: Any
) -> Request:
    if isinstance(init_from, Map):
        init_from = init_from.reference
    is_map = isinstance(init_from, str) and not is_file(init_from)
    codebook = None if is_map else init_from
    if is_map:
        options["init_map"] = init_from
    if codebook is not None:
        options["init_codebook"] = {"normalized": normalized}
    elif normalized:
        raise ValueError("normalized=True is for a codebook in init_from")
    return Request("CreateJob", [rows, codebook], options)
