find_package(nlohmann_json REQUIRED)
find_library(GRAFT_BOOST_URL libboost_url.a REQUIRED)

graft_library(lsp graft_driver $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
              $<BUILD_INTERFACE:${GRAFT_BOOST_URL}>)
