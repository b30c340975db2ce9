graft_test(interp graft_interp)
