"""Running a campaign on a Dask cluster."""
