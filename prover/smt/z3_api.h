// Short forms for Z3's C interface.
#pragma once

#include <z3.h>

#include "prover/smt/smt.h"

namespace graft::smt {

/// Throws Z3's error if there is no formula.
Expr made(Z3_context context, Z3_ast ast);

/// For a function of Z3 that takes just these formulas.
Expr made_of(auto make, Expr first, auto... others) {
  return made(first.context(), make(first.context(), first.ast(), others.ast()...));
}

/// For a function of Z3 that takes any number of formulas.
Expr of_two(auto make, Expr a, Expr b) {
  return made(a.context(), make(a.context(), 2, std::array{a.ast(), b.ast()}.data()));
}

inline Z3_sort sort_of(Expr expr) { return Z3_get_sort(expr.context(), expr.ast()); }
inline Z3_sort_kind sort_kind(Expr expr) { return Z3_get_sort_kind(expr.context(), sort_of(expr)); }
inline Z3_app call_of(Expr expr) { return Z3_to_app(expr.context(), expr.ast()); }
inline Z3_func_decl function_of(Expr expr) {
  return Z3_get_app_decl(expr.context(), call_of(expr));
}
inline Z3_decl_kind kind_of(Expr expr) {
  return Z3_get_decl_kind(expr.context(), function_of(expr));
}
inline Expr argument(Expr expr, unsigned index) {
  return {expr.context(), Z3_get_app_arg(expr.context(), call_of(expr), index)};
}

}  // namespace graft::smt
