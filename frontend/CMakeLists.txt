graft_library(frontend graft_dsl)
