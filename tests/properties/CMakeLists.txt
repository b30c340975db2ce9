graft_test(properties graft_driver)
