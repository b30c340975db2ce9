// Whether programs keep to the sizes of the chip that an array with a scratchpad is built as.
#pragma once

#include <optional>
#include <string>

#include "engine/graph/program.h"
#include "rtl/design.h"

namespace graft {

struct ChipFit {
  std::string misfit;                 // why the chip cannot run the program in its cycles
  std::optional<size_t> load_cycles;  // of its configuration, if it can
};

/// Where graft cannot build a chip, everything fits. The array and the ops must outlive this.
class Chip {
 public:
  Chip(const Array& array, const OpTable& ops);

  bool exists() const { return design_.has_value(); }
  bool holds_words(double words) const;
  /// For a sequencer whose stages are not mapped yet.
  bool can_sequence(const Staged& sequencer, size_t stages) const;
  /// The program is mapped or staged.
  ChipFit fit(const Program& program) const;

 private:
  std::optional<rtl::Design> design_;
};

}  // namespace graft
