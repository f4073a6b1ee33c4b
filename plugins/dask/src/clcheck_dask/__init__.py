"""Runs clcheck's cases on the hosts of a Dask cluster."""
