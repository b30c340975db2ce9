graft_test(mlir graft_interp)
