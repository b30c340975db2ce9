find_package(nlohmann_json REQUIRED)
# It must be that of Boost's headers. A static one saves each command the time to load it.
find_library(GRAFT_BOOST_URL NAMES libboost_url.a boost_url NAMES_PER_DIR
             HINTS ${Boost_INCLUDE_DIRS}/../lib REQUIRED)

graft_library(lsp graft_driver $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
              $<BUILD_INTERFACE:${GRAFT_BOOST_URL}>)
