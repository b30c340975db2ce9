#pragma once

#include "engine/graph/type.h"

namespace graft {

/// The integers that an array computes with.
struct Datapath {
  unsigned width = 64;
  bool divides = true;

  bool takes_everything() const { return width == 64 && divides; }
  bool is_too_narrow_for(Type type) const { return type.is_integer() && type.width() > width; }
};

}  // namespace graft
