# Needs clang, and -fsanitize=fuzzer-no-link for the whole build. tests/fuzz/run.sh sets that up.
foreach(name graph rules)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp)
  graft_options(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE graft_frontend graft_dsl)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
