graft_test(cli)
add_dependencies(test_cli graft_cli)
target_compile_definitions(test_cli PRIVATE GRAFT_BINARY_DIR="${PROJECT_BINARY_DIR}")
