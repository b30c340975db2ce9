# A program that uses graft as a library: the installed one, or with -DGRAFT_GIT=URL its own copy.
cmake_minimum_required(VERSION 3.25)
project(graft_example LANGUAGES CXX)

if(GRAFT_GIT)
  include(FetchContent)
  set(GRAFT_TAG main CACHE STRING "The branch, tag or commit to fetch")
  FetchContent_Declare(graft GIT_REPOSITORY ${GRAFT_GIT} GIT_TAG ${GRAFT_TAG})
  FetchContent_MakeAvailable(graft)
else()
  find_package(graft 0.1 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE graft::graft)
