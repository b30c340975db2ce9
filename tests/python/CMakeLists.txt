if(TARGET graft_python)
  add_custom_target(test_python DEPENDS graft_python graft_cli)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_module.py)
  set_tests_properties(python PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GRAFT=$<TARGET_FILE:graft_cli>;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")
endif()
