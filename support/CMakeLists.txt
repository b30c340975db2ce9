graft_library(support fmt::fmt TBB::tbb)
target_compile_definitions(graft_support PRIVATE GRAFT_VERSION="${PROJECT_VERSION}")

if(CMAKE_BUILD_TYPE STREQUAL Races)
  set_source_files_properties(parallel.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                                                      SKIP_PRECOMPILE_HEADERS ON
                                                      SKIP_UNITY_BUILD_INCLUSION ON
                                                      COMPILE_DEFINITIONS GRAFT_THREAD_SANITIZER)
endif()
