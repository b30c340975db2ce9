# Writes OUTPUT, a C++ source that holds the text of FILES. See graft_embed.
set(entries "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"graft_embed(${text})graft_embed\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"support/embedded.h\"
namespace graft {
std::span<const EmbeddedFile> ${FUNCTION}() {
static constexpr EmbeddedFile files[] = {\n${entries}};
return files;
}
}\n")
