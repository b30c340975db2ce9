find_library(GRAFT_ISL isl REQUIRED)

graft_library(engine fmt::fmt TBB::tbb ${GRAFT_ISL} $<BUILD_INTERFACE:Boost::headers>)

file(GLOB patterns CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/patterns/*.rules
     ${PROJECT_SOURCE_DIR}/patterns/*.table ${PROJECT_SOURCE_DIR}/patterns/*.pipeline
     ${PROJECT_SOURCE_DIR}/patterns/*.contracts)
graft_embed(graft_engine shipped_patterns ${patterns})

if(CMAKE_BUILD_TYPE STREQUAL Races)
  set_source_files_properties(support/parallel.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread
                                                              SKIP_PRECOMPILE_HEADERS ON
                                                              COMPILE_DEFINITIONS GRAFT_THREAD_SANITIZER)
endif()
