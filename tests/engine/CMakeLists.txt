graft_test(engine graft_dsl TBB::tbb)
