graft_test(explore graft_explore)
