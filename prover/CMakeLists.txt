# Z3 is loaded on first use: linking it would slow the start of every command.
find_path(GRAFT_Z3_INCLUDE z3.h REQUIRED)
graft_library(prover graft_dsl graft_interp ${CMAKE_DL_LIBS})
target_include_directories(graft_prover SYSTEM PRIVATE ${GRAFT_Z3_INCLUDE})
