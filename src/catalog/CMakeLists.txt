calve_library(catalog LINKS calve_iceberg calve_databases sqlite3)
