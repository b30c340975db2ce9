cmake_minimum_required(VERSION 3.25)
project(graft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A graph-rewriting compiler for dataflow arrays")

option(GRAFT_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_FUZZ "Build the libFuzzer targets; see fuzz/run.sh" OFF)
option(GRAFT_WERROR "Treat warnings as errors" OFF)

include(cmake/Targets.cmake)

find_package(Boost 1.81 REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

# In one place for every build, so that ccache also serves graft as a subproject.
add_subdirectory(cmake/headers ${CMAKE_BINARY_DIR}/graft_headers)

# Each folder depends only on those before it.
foreach(folder support engine dialect dsl flow interp arch frontend prover rtl view driver explore commands lsp api cli)
  add_subdirectory(${folder})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(GRAFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(GRAFT_FUZZ)
  add_subdirectory(fuzz)
endif()
