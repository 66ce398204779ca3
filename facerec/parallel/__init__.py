"""Ordered work on threads, processes or a Dask cluster."""
