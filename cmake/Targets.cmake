if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_CXX_FLAGS_SANITIZE
      "-Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
  set(CMAKE_CXX_FLAGS_RACES "-Og -g1 -fsanitize=thread")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(GRAFT_CCACHE ccache)
  if(GRAFT_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${GRAFT_CCACHE})
  endif()
endif()

function(graft_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Floats must round after every operation, as the graphs' semantics say.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                         -ffp-contract=off $<$<BOOL:${GRAFT_WERROR}>:-Werror>)
endfunction()

# Makes graft_NAME from every source below the current folder. The other arguments are its links.
function(graft_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(graft_${name} STATIC ${sources})
  graft_options(graft_${name})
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
