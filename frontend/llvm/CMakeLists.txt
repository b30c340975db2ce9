# graft-llvm links LLVM statically, and nothing of graft.
find_program(GRAFT_LLVM_CONFIG REQUIRED DOC "The llvm-config of the LLVM to use, from 19 to 22"
             NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config
             NAMES_PER_DIR)
function(graft_ask_llvm variable)
  execute_process(COMMAND ${GRAFT_LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

graft_ask_llvm(version --version)
string(REGEX MATCH "^[0-9]+" version ${version})
if(version LESS 19)
  message(FATAL_ERROR "graft needs LLVM 19 or newer, but ${GRAFT_LLVM_CONFIG} has ${version}; "
                      "install llvm-19-dev and clang-19")
endif()
graft_ask_llvm(programs --bindir)
graft_ask_llvm(headers --includedir)
graft_ask_llvm(libraries --ldflags --libs --system-libs passes asmparser bitreader linker)
# Only the tools for Windows use it, and conda-forge does not install it with LLVM.
list(REMOVE_ITEM libraries -lxml2)
find_program(clang NAMES clang-${version} clang HINTS ${programs} NAMES_PER_DIR NO_CACHE REQUIRED)

foreach(name runtime native_main)
  list(APPEND built_in ${CMAKE_CURRENT_BINARY_DIR}/${name}.ll)
  add_custom_command(
    OUTPUT ${name}.ll
    COMMAND ${clang} -S -emit-llvm -O2 -Wall -fno-math-errno -ffp-contract=off -fno-unroll-loops
            -fno-vectorize -fno-slp-vectorize -mllvm -rotation-max-header-size=0
            -o ${CMAKE_CURRENT_BINARY_DIR}/${name}.ll ${name}.c
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${name}.c image.h
    VERBATIM)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(graft_llvm ${sources})
graft_options(graft_llvm)
graft_group_by_folder(graft_llvm)
graft_embed(graft_llvm built_in_ir ${built_in})
target_include_directories(graft_llvm SYSTEM PRIVATE ${headers})
# Its time is spent in LLVM's libraries, whose headers are slow to optimise. Those libraries have no
# sanitizer, and a mixture would report faults that are none.
target_compile_options(graft_llvm PRIVATE -O0 -g0 -fno-sanitize=all -fno-rtti -fno-exceptions)
target_link_options(graft_llvm PRIVATE -fno-sanitize=all -no-pie LINKER:--as-needed,--gc-sections)
target_link_libraries(graft_llvm PRIVATE ${libraries})
set_target_properties(graft_llvm PROPERTIES OUTPUT_NAME graft-llvm UNITY_BUILD ON
                                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(GRAFT_LLVM_VERSION ${version} CACHE INTERNAL "")
set(GRAFT_LLVM_CLANG ${clang} CACHE INTERNAL "")
