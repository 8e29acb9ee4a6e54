calve_library(session LINKS calve_analyzer calve_catalog calve_exec calve_formats calve_sources)
set_source_files_properties(tasks/task.cc PROPERTIES
                            COMPILE_DEFINITIONS CALVE_VERSION="${PROJECT_VERSION}")
