graft_test(dialect graft_interp)
