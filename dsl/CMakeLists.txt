graft_library(dsl graft_engine)

# Spirit is slow to compile and names each of its rules, so the grammar is a unit of its own.
set_source_files_properties(parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
