find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(graft_cli ${sources})
graft_options(graft_cli)
graft_group_by_folder(graft_cli)
graft_reuse_headers(graft_cli graft_headers)
set_target_properties(graft_cli PROPERTIES OUTPUT_NAME graft EXPORT_NAME cli
                                           RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(graft_cli PRIVATE GRAFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(graft_cli PRIVATE CLI11::CLI11 graft_lsp graft_commands)

# Each shared library costs every command a quarter of a millisecond, and most read no YAML.
# Only the one beside its CMake package has the same headers.
find_library(GRAFT_STATIC_YAML libyaml-cpp.a PATHS ${yaml-cpp_DIR}/../.. NO_DEFAULT_PATH)
if(GRAFT_STATIC_YAML)
  target_link_libraries(graft_cli PRIVATE ${GRAFT_STATIC_YAML})
  target_link_options(graft_cli PRIVATE LINKER:--as-needed)
endif()
