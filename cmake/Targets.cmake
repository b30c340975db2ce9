if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  # Without NDEBUG: a failed assertion is better than a wrong graph.
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  set(CMAKE_CXX_FLAGS_SANITIZE
      "-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
  set(CMAKE_CXX_FLAGS_RACES "-Og -g1 -fsanitize=thread")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A project that names no build type would otherwise get a mapper that is many times slower.
  string(APPEND CMAKE_CXX_FLAGS " -O2")
endif()

# A folder as one unit builds nearly three times as fast.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

find_program(GRAFT_CCACHE ccache)
if(GRAFT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # These settings let ccache work with precompiled headers, and across build folders.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${GRAFT_CCACHE})
endif()

function(graft_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # The library can be linked into a shared object, and its calls are inlined all the same.
  target_compile_options(${target} PRIVATE -fPIC -fno-semantic-interposition)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # From fmt 12.2 on, <fmt/core.h> has fmt::format only with this.
  target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  # Floats must round after every operation, as the graphs' semantics say.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         -ffp-contract=off $<$<BOOL:${GRAFT_WERROR}>:-Werror>)
  # g++ takes the sources of a unity build for headers, where it warns of types local to a file.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# In a unity build each folder is one unit, which builds and lints several times as fast.
function(graft_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

function(graft_reuse_headers target headers)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

# Makes graft_NAME from every source below the current folder. The other arguments are its links.
function(graft_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(graft_${name} STATIC ${sources})
  graft_options(graft_${name})
  graft_group_by_folder(graft_${name})
  graft_reuse_headers(graft_${name} graft_headers)
  target_link_libraries(graft_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY GRAFT_LIBRARIES graft_${name})
endfunction()

# Adds to TARGET the function `std::span<const EmbeddedFile> graft::FUNCTION()` over the given files.
function(graft_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${ARGN}"
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
