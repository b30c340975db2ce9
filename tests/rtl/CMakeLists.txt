graft_test(rtl graft_rtl graft_driver)
target_sources(test_rtl PRIVATE ../cli/shell.cpp)
add_dependencies(test_rtl graft_cli)
target_compile_definitions(test_rtl PRIVATE GRAFT_BINARY_DIR="${PROJECT_BINARY_DIR}")
# Most of this test's time is g++ on what Verilator writes, whose Makefile reads this variable.
if(GRAFT_CCACHE)
  set_tests_properties(rtl PROPERTIES ENVIRONMENT OBJCACHE=${GRAFT_CCACHE})
endif()
