# `cmake --install`, the CMake package and the .deb.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/graft)
get_property(libraries GLOBAL PROPERTY GRAFT_LIBRARIES)
install(TARGETS graft_cli ${libraries} EXPORT graft ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/graft)
install(TARGETS graft_llvm)
install(EXPORT graft NAMESPACE graft:: FILE graftTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(graftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/graftConfig.cmake ${PROJECT_BINARY_DIR}/graftConfigVersion.cmake
        DESTINATION ${package_dir})

install(DIRECTORY include/graft TYPE INCLUDE)
install(FILES cli/completion.bash RENAME graft
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# The rules are built into the program. These copies are for reading and for starting one's own.
install(DIRECTORY patterns examples editors DESTINATION ${CMAKE_INSTALL_DATADIR}/graft)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "graft maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${GRAFT_LLVM_VERSION}, mlir-19-tools, graphviz, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "bash-completion, python3-matplotlib, make, verilator, yosys, doctest-dev, libcadical-dev, libfmt-dev, libisl-dev, libtbb-dev, libyaml-cpp-dev, libz3-dev")
include(CPack)
