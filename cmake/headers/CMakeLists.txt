# Precompiled headers, which save a third of the time of a build. Sources still include what they
# use: `./dev lint` reads them without these.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# The other arguments are further headers.
function(graft_precompile target)
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  graft_options(${target})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <bit> <charconv> <cmath> <filesystem> <functional> <map> <memory> <numeric>
    <optional> <set> <span> <string> <unordered_map> <utility> <vector> <fmt/format.h> ${ARGN})
endfunction()

graft_precompile(graft_headers)
if(GRAFT_TESTS)
  graft_precompile(graft_test_headers <doctest/doctest.h>)
  target_compile_options(graft_test_headers PRIVATE -O0)
endif()
