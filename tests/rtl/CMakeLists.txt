graft_test(rtl graft_rtl graft_driver)
target_sources(test_rtl PRIVATE ../cli/shell.cpp)
add_dependencies(test_rtl graft_cli)
target_compile_definitions(test_rtl PRIVATE GRAFT_BINARY_DIR="${PROJECT_BINARY_DIR}")
