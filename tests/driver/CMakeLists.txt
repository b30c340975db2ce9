graft_test(driver graft_driver)
