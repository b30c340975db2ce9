# The usual sample takes minutes, so ctest does not run it; `./dev bench mutations` does.
add_executable(mutations mutations.cpp)
graft_options(mutations)
target_compile_options(mutations PRIVATE -O0)
target_link_libraries(mutations PRIVATE graft_driver)
set_target_properties(mutations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
