cmake_minimum_required(VERSION 3.25)
project(graft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A graph-rewriting compiler for dataflow arrays")

option(GRAFT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_PYTHON "Build the Python module" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_FUZZ "Build the libFuzzer targets; see tests/fuzz/run.sh" OFF)
option(GRAFT_WERROR "Treat warnings as errors" OFF)

include(cmake/Prefixes.cmake)
include(cmake/Targets.cmake)

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

# Each folder depends only on those before it. They are built in one place whichever project is at
# the top, so that ccache also serves graft as a subproject.
foreach(folder cmake/headers support engine dialect dsl flow interp arch frontend prover rtl view driver explore commands lsp api cli)
  add_subdirectory(${folder} ${CMAKE_BINARY_DIR}/graft_parts/${folder})
endforeach()

# An ordinary Python cannot load a module that has a sanitizer.
if(GRAFT_PYTHON AND NOT CMAKE_BUILD_TYPE MATCHES "Sanitize|Races" AND NOT GRAFT_FUZZ)
  add_subdirectory(python)
endif()

graft_warn_of_mixed_prefixes(Boost_DIR CLI11_DIR fmt_DIR nlohmann_json_DIR TBB_DIR yaml-cpp_DIR
  GRAFT_BOOST_URL GRAFT_CADICAL GRAFT_ISL GRAFT_STATIC_YAML GRAFT_Z3 GRAFT_Z3_INCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()

if(GRAFT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(GRAFT_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
