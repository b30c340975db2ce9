graft_test(dsl graft_dsl)
