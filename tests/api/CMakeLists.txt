graft_test(api graft_api)
