find_library(GRAFT_ISL isl REQUIRED)

graft_library(engine graft_support ${GRAFT_ISL} $<BUILD_INTERFACE:Boost::headers>)

file(GLOB patterns CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/patterns/*.rules
     ${PROJECT_SOURCE_DIR}/patterns/*.table ${PROJECT_SOURCE_DIR}/patterns/*.pipeline
     ${PROJECT_SOURCE_DIR}/patterns/*.contracts)
graft_embed(graft_engine shipped_patterns ${patterns})
