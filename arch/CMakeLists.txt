find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(GRAFT_CADICAL cadical REQUIRED)

graft_library(arch graft_interp yaml-cpp ${GRAFT_CADICAL})
target_link_libraries(graft_arch PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

file(GLOB arrays CONFIGURE_DEPENDS arrays/*.yaml)
graft_embed(graft_arch shipped_arrays ${arrays})
