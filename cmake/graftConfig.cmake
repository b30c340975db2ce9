# Defines the library graft::graft and the program graft::cli.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(TBB)
find_dependency(yaml-cpp)
include(${CMAKE_CURRENT_LIST_DIR}/graftTargets.cmake)
