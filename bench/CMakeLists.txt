find_package(nlohmann_json REQUIRED)

# `bench` times whole processes. Each source beside this file is a program of its own, bench_NAME,
# which `bench` runs as its section NAME.
file(GLOB suite CONFIGURE_DEPENDS suite/*.cpp)
add_executable(bench ${suite})
graft_options(bench)
graft_group_by_folder(bench)
target_link_libraries(bench PRIVATE graft_dialect nlohmann_json::nlohmann_json)
target_compile_options(bench PRIVATE -O1)
add_custom_target(graft_benchmarks DEPENDS bench)

file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  graft_options(bench_${name})
  target_link_libraries(bench_${name} PRIVATE graft_driver)
  target_compile_definitions(bench_${name} PRIVATE GRAFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_dependencies(graft_benchmarks bench_${name})
endforeach()

target_compile_definitions(bench PRIVATE GRAFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                         GRAFT_BINARY_DIR="${PROJECT_BINARY_DIR}")

target_sources(bench_mapper PRIVATE ${PROJECT_SOURCE_DIR}/tests/support/loop_kernel.cpp)
