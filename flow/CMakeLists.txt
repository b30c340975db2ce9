graft_library(flow graft_engine)
