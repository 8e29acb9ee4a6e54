# Only calve-server links this, since gRPC's libraries are slow to load.
calve_library(connect_service LINKS calve_connect grpc++ grpc gpr absl_synchronization crypto z)
