graft_test(browser graft_view)
# conda-forge has no Chromium.
set_tests_properties(browser PROPERTIES SKIP_REGULAR_EXPRESSION "this test needs the package chromium")
