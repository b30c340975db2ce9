find_package(nlohmann_json REQUIRED)

graft_library(commands graft_explore graft_view)
target_link_libraries(graft_commands PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
