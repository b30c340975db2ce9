graft_test(arch graft_arch graft_interp)
# This test does its own searching.
set_source_files_properties(exhaustive_test.cpp PROPERTIES COMPILE_OPTIONS -O2
                                                           SKIP_PRECOMPILE_HEADERS ON
                                                           SKIP_UNITY_BUILD_INCLUSION ON)
