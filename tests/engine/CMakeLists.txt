graft_test(engine)
