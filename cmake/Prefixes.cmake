# Keeps the libraries of two installations, such as a conda environment and the system, apart.

# A compiler from a conda environment takes that environment's headers, so it needs its libraries.
if(DEFINED ENV{CONDA_PREFIX})
  set(conda_prefix $ENV{CONDA_PREFIX})
  cmake_path(IS_PREFIX conda_prefix ${CMAKE_CXX_COMPILER} compiler_is_condas)
  if(compiler_is_condas)
    list(APPEND CMAKE_PREFIX_PATH ${conda_prefix})
  endif()
endif()

# Takes variables that hold the paths of what was found. One that is not set does not count.
function(graft_warn_of_mixed_prefixes)
  foreach(variable IN LISTS ARGN)
    if(${variable})
      file(REAL_PATH ${${variable}} path)
      string(REGEX REPLACE "^(.*)/(include|lib|lib64|share)(/.*)?$" "\\1" prefix ${path})
      list(APPEND prefixes ${prefix})
      string(APPEND found "\n  ${variable}: ${path}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES prefixes)
  list(LENGTH prefixes count)
  if(count GREATER 1)
    list(JOIN prefixes " and " prefixes)
    message(WARNING "graft's dependencies come from ${prefixes}, so the headers of one may meet the "
                    "libraries of the other. Set CMAKE_PREFIX_PATH to the one that has them all, or "
                    "CMAKE_IGNORE_PREFIX_PATH to the other, in a new build folder.${found}")
  endif()
endfunction()
