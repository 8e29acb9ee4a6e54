calve_library(iceberg LINKS calve_storage deflate roaring snappy z zstd)
