graft_test(cli graft_api graft_commands)
add_dependencies(test_cli graft_cli)
target_compile_definitions(test_cli PRIVATE GRAFT_BINARY_DIR="${PROJECT_BINARY_DIR}")
