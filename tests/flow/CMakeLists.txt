graft_test(flow graft_driver)
