find_package(nlohmann_json REQUIRED)
graft_test(lsp graft_lsp nlohmann_json::nlohmann_json)
set_tests_properties(lsp PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
