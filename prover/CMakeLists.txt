find_path(GRAFT_Z3_INCLUDE z3.h REQUIRED)
find_library(GRAFT_Z3 z3 REQUIRED)

graft_library(prover graft_flow graft_dsl graft_interp ${GRAFT_Z3})
target_include_directories(graft_prover SYSTEM PRIVATE ${GRAFT_Z3_INCLUDE})
