graft_library(dsl graft_engine)
