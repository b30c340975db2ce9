graft_library(flow graft_dsl)
