graft_library(api)
add_library(graft::graft ALIAS graft_api)
set_target_properties(graft_api PROPERTIES EXPORT_NAME graft)
target_link_libraries(graft_api PRIVATE graft_commands)
target_compile_definitions(graft_api PRIVATE GRAFT_VERSION="${PROJECT_VERSION}")
# Its users see include/ and nothing else of the tree.
set_target_properties(graft_api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
target_include_directories(graft_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:include>)
