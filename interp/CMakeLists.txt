find_package(nlohmann_json REQUIRED)
graft_library(interp graft_flow)
target_link_libraries(graft_interp PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
