#include "arch/hardware_sizes.h"

#include <fmt/ranges.h>

#include <bit>

#include "support/error.h"
#include "support/text.h"

namespace graft {
namespace {

struct SizeKey {
  std::string_view name;
  int HardwareSizes::*member;
  int least;
  int most;
};

constexpr SizeKey kSizes[] = {{"width", &HardwareSizes::width, 32, 64},
                              {"address_bits", &HardwareSizes::address_bits, 8, 30},
                              {"indices", &HardwareSizes::indices, 1, 8},
                              {"stride_bits", &HardwareSizes::stride_bits, 4, 30},
                              {"constants", &HardwareSizes::constants, 1, 4096},
                              {"states", &HardwareSizes::states, 1, 64},
                              {"periods", &HardwareSizes::periods, 2, 1024},
                              {"arguments", &HardwareSizes::arguments, 1, 64},
                              {"results", &HardwareSizes::results, 1, 32},
                              {"moves", &HardwareSizes::moves, 1, 64},
                              {"registers", &HardwareSizes::registers, 2, 256},
                              {"rows", &HardwareSizes::rows, 2, 1024},
                              {"store_words", &HardwareSizes::store_words, 0, 4096}};

}  // namespace

void HardwareSizes::set(std::string_view setting) {
  const std::string_view name = setting.substr(0, setting.find('='));
  const std::string_view digits = setting.substr(std::min(name.size() + 1, setting.size()));
  for (const SizeKey& size : kSizes) {
    if (size.name != name) continue;
    const int value = to_number<int>(digits).value_or(-1);
    const bool is_width = size.member == &HardwareSizes::width;
    if (value < size.least || value > size.most || (is_width && value % 32 != 0)) {
      throw Error(fmt::format("{} must be {} {} {}, not '{}'", name, size.least,
                              is_width ? "or" : "to", size.most, digits));
    }
    this->*size.member = value;
    return;
  }
  throw Error(fmt::format("unknown size '{}'; the sizes are {}", name,
                          fmt::join(hardware_size_names(), ", ")));
}

std::vector<std::string> hardware_size_names() {
  std::vector<std::string> names;
  for (const SizeKey& size : kSizes) names.emplace_back(size.name);
  return names;
}

int address_bits_of(const Scratchpad& scratchpad) {
  const auto bytes = static_cast<uint64_t>(scratchpad.words() * Scratchpad::kWordBytes);
  return static_cast<int>(std::bit_width(bytes - 1)) + 1;
}

HardwareSizes HardwareSizes::of(const Array& array) {
  HardwareSizes sizes{.width = array.capabilities.width};
  if (const auto& scratchpad = array.scratchpad()) {
    sizes = {.width = sizes.width,
             .address_bits = address_bits_of(*scratchpad),
             .indices = 1,
             .stride_bits = 11,
             .constants = 16,
             .states = 2,
             .periods = 64,
             .results = 4,
             .moves = 6,
             .rows = 24,
             .store_words = 0};
  }
  for (const auto& [name, size] : array.sizes) sizes.set(fmt::format("{}={}", name, size));
  return sizes;
}

}  // namespace graft
