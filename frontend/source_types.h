// What the pointers that a function takes point to, as its source declares them.
#pragma once

#include <string>
#include <vector>

#include "frontend/ir_module.h"
#include "interp/pointee.h"

namespace graft::frontend {

/// One for each parameter, from debug information or else from typed pointers. In IR that is not
/// yet optimised, a `void *` has the type that the function steps it by.
std::vector<Pointee> declared_pointees(const IrModule& module, const Entity& function,
                                       bool is_optimized);

/// Such as "!DISubprogram".
std::string_view metadata_kind(const Entity& node);
/// The first token after `name:` in a node.
std::string_view metadata_field(TokenSpan node, std::string_view name,
                                std::string_view otherwise = {});

}  // namespace graft::frontend
