// Everything that the program prints goes through here.
#pragma once

#include "commands/settings.h"

namespace graft::cli {

/// Its `out` throws an Error for a closed pipe or a full disk. Progress is a line on stderr that is
/// rewritten in place, and shows only on a terminal and only for slow work. It has colour if stdout
/// and stderr are terminals and NO_COLOR is not set.
const commands::Console& terminal();

/// Whether it has shown an error.
bool has_failed();

}  // namespace graft::cli
