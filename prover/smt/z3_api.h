// Z3's C interface, which is loaded on first use.
#pragma once

#include <z3.h>

#include "prover/smt/smt.h"

/// The function Z3_name, looked up once.
#define Z3(name)                                                                                  \
  ([] {                                                                                           \
    static const auto found = reinterpret_cast<decltype(&Z3_##name)>(find_function("Z3_" #name)); \
    return found;                                                                                 \
  }())

namespace graft::smt {

void* find_function(const char* name);
/// Throws Z3's error if there is no formula.
Expr made(Z3_context context, Z3_ast ast);

inline Z3_app call_of(Expr expr) { return Z3(to_app)(expr.context(), expr.ast()); }
inline Z3_func_decl function_of(Expr expr) {
  return Z3(get_app_decl)(expr.context(), call_of(expr));
}
inline Z3_decl_kind kind_of(Expr expr) {
  return Z3(get_decl_kind)(expr.context(), function_of(expr));
}
inline Expr argument(Expr expr, unsigned index) {
  return {expr.context(), Z3(get_app_arg)(expr.context(), call_of(expr), index)};
}

}  // namespace graft::smt
