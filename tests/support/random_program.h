#pragma once

#include "interp/random/random_program.h"

namespace graft::test {

using graft::random_program;
using graft::RandomProgram;

}  // namespace graft::test
