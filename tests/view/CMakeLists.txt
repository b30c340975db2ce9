graft_test(view graft_view)
