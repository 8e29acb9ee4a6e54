"""`--ray`: the engine plans tasks and commits, and this package hands them to Ray."""
