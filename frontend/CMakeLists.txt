graft_library(frontend graft_dsl graft_interp)
