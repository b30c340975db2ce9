graft_library(dialect graft_engine $<BUILD_INTERFACE:Boost::headers>)
