graft_test(spatial graft_driver)
