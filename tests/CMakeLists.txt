find_package(doctest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(graft_test_support STATIC ${support})
graft_options(graft_test_support)
graft_group_by_folder(graft_test_support)
# It asks for the code of doctest, which it must then be the first to include.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(graft_test_support PUBLIC graft_dialect graft_flow graft_interp doctest::doctest)
target_compile_definitions(graft_test_support PRIVATE GRAFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Makes test_NAME from the sources of the current folder. The other arguments are its links.
function(graft_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  graft_options(test_${name})
  graft_group_by_folder(test_${name})
  # The time of a test is spent in the libraries, so tests are compiled for a quick build.
  target_compile_options(test_${name} PRIVATE -O0)
  graft_reuse_headers(test_${name} graft_test_headers)
  target_link_libraries(test_${name} PRIVATE graft_test_support ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
