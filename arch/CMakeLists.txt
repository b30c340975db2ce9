find_package(yaml-cpp REQUIRED)
find_library(GRAFT_CADICAL cadical REQUIRED)

graft_library(arch graft_engine yaml-cpp ${GRAFT_CADICAL})
