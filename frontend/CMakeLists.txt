find_package(nlohmann_json REQUIRED)

add_subdirectory(llvm)
graft_library(frontend graft_dialect graft_flow graft_dsl graft_interp)
# llvm/ is a program of its own.
get_target_property(sources graft_frontend SOURCES)
list(FILTER sources EXCLUDE REGEX "/frontend/llvm/[^/]*$")
set_target_properties(graft_frontend PROPERTIES SOURCES "${sources}")
add_dependencies(graft_frontend graft_llvm)
target_link_libraries(graft_frontend PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# In a unit of its own, so that ccache can share the others between build folders.
set(paths ${CMAKE_CURRENT_BINARY_DIR}/llvm_paths.cpp)
file(GENERATE OUTPUT ${paths} CONTENT "#include \"frontend/tools.h\"
const int graft::frontend::kLlvmVersion = ${GRAFT_LLVM_VERSION};
const char* const graft::frontend::kLlvmClang = R\"(${GRAFT_LLVM_CLANG})\";
const char* const graft::frontend::kBuiltLlvmTool = R\"($<TARGET_FILE:graft_llvm>)\";
")
target_sources(graft_frontend PRIVATE ${paths})
set_source_files_properties(${paths} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
