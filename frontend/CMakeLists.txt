graft_library(frontend graft_engine)
