graft_test(programs graft_driver)
