"""File ranges as units of work, in this process, in a pool or on a Dask cluster."""
