#include "driver/chip_fit.h"

#include "rtl/bits.h"
#include "rtl/control_words.h"

namespace graft {

Chip::Chip(const Array& array, const OpTable& ops) {
  try {
    if (array.scratchpad()) design_.emplace(array, ops, HardwareSizes::of(array));
  } catch (const Error&) {
    design_.reset();  // `graft rtl` says why
  }
}

bool Chip::holds_words(double words) const {
  return !design_ ||
         words <= std::max(design_->array.ctrl_mem_items, design_->parameters.store_words);
}

bool Chip::can_sequence(const Staged& sequencer, size_t stages) const {
  try {
    return !design_ ||
           rtl::compile_sequencer(*design_, sequencer, std::vector<int>(stages, 1)).keeps_pace;
  } catch (const Error&) {
    return false;
  }
}

ChipFit Chip::fit(const Program& program) const {
  if (!design_) return {};
  const Staged* staged = program.sequencer();
  try {
    const size_t cycles = rtl::load_cycles(*design_, program);
    if (staged == nullptr || can_sequence(*staged, staged->stages.size())) return {"", cycles};
    return {
        "the chip's sequencer needs more than switch_cycles for the branches between some calls",
        cycles};
  } catch (const Error& error) {
    return {error.what()};
  }
}

}  // namespace graft
