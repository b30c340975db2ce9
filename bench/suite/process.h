#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace graft::bench {

using Words = std::vector<std::string>;

struct Finished {
  double seconds = 0;    // from start to exit
  double megabytes = 0;  // the peak resident size
  std::string out;
  std::string err;
};

/// A temporary folder for inputs and outputs, and the way to run programs on them.
class WorkFolder {
 public:
  WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  std::string path(const std::string& name) const { return folder_ / name; }
  /// Throws an Error with the program's stderr unless it exits with 0.
  Finished run(const Words& words) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace graft::bench
