graft_library(explore graft_driver)
