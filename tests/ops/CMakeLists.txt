graft_test(ops graft_driver)
