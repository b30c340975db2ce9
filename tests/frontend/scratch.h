// Files that a test writes, in a folder that goes away with it.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>

#include "frontend/input.h"
#include "interp/arguments.h"
#include "interp/run.h"
#include "support/output.h"
#include "tests/support/fixtures.h"

namespace graft::test {

/// What the graph returns for these arguments.
inline std::string answer(const Graph& graph, const std::string& json) {
  return run(graph, nullptr, parse_arguments({"args", json})).returned.value().text();
}

/// The arguments as the graph leaves them.
inline std::string memory_after(const Graph& graph, const std::string& json) {
  return to_json(run(graph, nullptr, parse_arguments({"args", json})).arguments);
}

class Scratch {
 public:
  Scratch() { std::filesystem::create_directories(folder); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(folder); }

  std::string write(const std::string& name, const std::string& text) const {
    write_file_atomically(folder + name, text);
    return folder + name;
  }

  Graph load(const std::string& name, const std::string& text,
             const InputOptions& options = {}) const {
    return load_input(write(name, text), options).functions.at(0).graph;
  }

  /// The first line of the message, without the folder.
  std::string refusal(const std::string& name, const std::string& text,
                      const InputOptions& options = {}) const {
    std::string message = error_of([&] { load(name, text, options); });
    if (message.starts_with(folder)) message.erase(0, folder.size());
    return message.substr(0, message.find('\n'));
  }

  const std::string folder =
      std::filesystem::temp_directory_path() / ("graft front; " + std::to_string(getpid())) / "";
};

}  // namespace graft::test
