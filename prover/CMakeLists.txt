find_path(GRAFT_Z3_INCLUDE z3.h REQUIRED)
find_library(GRAFT_Z3 z3 REQUIRED)

graft_library(prover graft_flow graft_dsl graft_interp ${GRAFT_Z3} ${CMAKE_DL_LIBS})
target_include_directories(graft_prover SYSTEM PRIVATE ${GRAFT_Z3_INCLUDE})
# Its loops must become vector code, which -O2 does not make of them.
set_source_files_properties(smt/circuit.cpp PROPERTIES COMPILE_OPTIONS -O3
                                                       SKIP_PRECOMPILE_HEADERS ON)
