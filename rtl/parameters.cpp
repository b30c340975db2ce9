#include "rtl/parameters.h"

#include <fmt/format.h>

#include <charconv>
#include <vector>

namespace graft::rtl {
namespace {

struct Size {
  std::string_view name;
  int Parameters::*member;
  int least;
  int most;
};

constexpr Size kSizes[] = {{"width", &Parameters::width, 32, 64},
                           {"address_bits", &Parameters::address_bits, 8, 30},
                           {"indices", &Parameters::indices, 1, 8},
                           {"constants", &Parameters::constants, 1, 4096},
                           {"states", &Parameters::states, 1, 64},
                           {"arguments", &Parameters::arguments, 1, 64},
                           {"results", &Parameters::results, 1, 32},
                           {"moves", &Parameters::moves, 1, 64},
                           {"registers", &Parameters::registers, 2, 256},
                           {"rows", &Parameters::rows, 2, 1024}};

}  // namespace

void Parameters::set(std::string_view setting) {
  const std::string_view name = setting.substr(0, setting.find('='));
  const std::string_view digits = setting.substr(std::min(name.size() + 1, setting.size()));
  std::vector<std::string_view> names;
  for (const Size& size : kSizes) {
    names.push_back(size.name);
    if (size.name != name) continue;
    int value = 0;
    const char* end = digits.data() + digits.size();
    const bool is_number = std::from_chars(digits.data(), end, value).ptr == end;
    const bool is_width = size.member == &Parameters::width;
    if (!is_number || value < size.least || value > size.most || (is_width && value % 32 != 0)) {
      throw Error(fmt::format("{} must be {} {} {}, not '{}'", name, size.least,
                              is_width ? "or" : "to", size.most, digits));
    }
    this->*size.member = value;
    return;
  }
  throw Error(fmt::format("unknown size '{}'; the sizes are {}", name, fmt::join(names, ", ")));
}

void fail_too_small(const Graph& graph, NodeId id, std::string_view what, Shortage shortage) {
  try {
    graph.fail(id, fmt::format("{}: the hardware has {}; raise that with --size {}={}", what,
                               shortage.has, shortage.name, shortage.needed));
  } catch (const Error& located) {
    throw TooSmall(located, shortage);
  }
}

}  // namespace graft::rtl
