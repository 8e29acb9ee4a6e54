"""The REST catalog, on a real server behind a gateway."""
