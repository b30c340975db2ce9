# A program that uses graft as a library: the installed one, or with -DGRAFT_GIT=URL its own copy.
cmake_minimum_required(VERSION 3.25)
project(graft_example LANGUAGES CXX)

if(GRAFT_GIT)
  include(FetchContent)
  set(GRAFT_TAG main CACHE STRING "The branch, tag or commit to fetch")
  FetchContent_Declare(graft GIT_REPOSITORY ${GRAFT_GIT} GIT_TAG ${GRAFT_TAG})
  FetchContent_MakeAvailable(graft)
  set_property(DIRECTORY ${graft_SOURCE_DIR} PROPERTY EXCLUDE_FROM_ALL ON) # only what is linked
else()
  find_package(graft 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE graft::graft)

# It also links into a shared object, such as a plugin or a Python module.
add_library(example_plugin SHARED main.cpp)
target_link_libraries(example_plugin PRIVATE graft::graft)
target_link_options(example_plugin PRIVATE LINKER:--no-undefined)
