"""Whole Iceberg jobs, by Calve and by its peers. docs/benchmark.md gives the method."""
