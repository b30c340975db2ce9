// What the build found. CMakeLists.txt writes the source that defines these.
#pragma once

namespace graft::frontend {

extern const int kLlvmVersion;
extern const char* const kLlvmClang;
extern const char* const kBuiltLlvmTool;

}  // namespace graft::frontend
