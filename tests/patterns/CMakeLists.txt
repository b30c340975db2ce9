graft_test(patterns graft_driver)
