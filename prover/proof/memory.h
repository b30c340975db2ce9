// Addresses and memory as formulas. They say what interp/memory.cpp does: an address is an array
// and a byte offset, and an access moves whole bytes, the lowest first.
//
// The sizes and element types of the arrays are unknown. So are their bytes at the start of every
// round, since ops outside the match may have changed them.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "prover/proof/arithmetic.h"

namespace graft::prover {

/// The bytes that an access of this type touches.
struct Cell {
  smt::Expr address;
  Type type;
};

struct CellAccess {
  NodeId node;
  bool writes;
  smt::Expr acts;
  Cell cell;
  smt::Expr value;
};

class SymbolicMemory {
 public:
  SymbolicMemory(smt::Unknowns& unknowns, Arithmetic& arithmetic)
      : unknowns_(unknowns), arithmetic_(arithmetic) {}

  /// The address `count` elements of its array further.
  smt::Expr advance(smt::Expr address, smt::Expr count);
  /// The same in steps of `stride` bytes.
  smt::Expr advance(smt::Expr address, smt::Expr count, int64_t stride);
  /// The address that an indexed access means.
  smt::Expr element(smt::Expr base, std::span<const smt::Expr> indices);
  /// The elements between two values of an array's index, for all but the last index.
  smt::Expr index_step(smt::Expr base, int64_t dimension);
  /// Whether the array has known sizes for an access with this many indices.
  smt::Expr takes_indices(smt::Expr base, size_t count);

  /// Of the address's array: the bytes of an element as a power of two, and the bytes of all.
  smt::Expr element_scale(smt::Expr address);
  smt::Expr array_size(smt::Expr address);

  /// Whether it has gone so far from its array that it never comes back.
  smt::Expr has_strayed(smt::Expr address);
  /// What is assumed of an address that is an argument of the function.
  smt::Expr is_near(smt::Expr address);
  smt::Expr is_inside(const Cell& cell);
  smt::Expr overlap(const Cell& a, const Cell& b);

  /// What a load gives after these accesses of a round.
  smt::Expr read(int64_t round, const Cell& cell, std::span<const CellAccess> earlier);
  /// With the bits that fill up its last byte, which a store clears. A stand-in stays as it is.
  Cell whole_bytes(const Cell& cell) const;

 private:
  struct Parts {
    smt::Expr array;  // the address of its first byte
    smt::Expr offset;
  };
  struct Move {
    smt::Expr address;
    smt::Expr count;
    int64_t stride;  // 0 for that of the array
    smt::Expr offset;
  };
  struct Contents {
    Cell cell;
    smt::Expr value;
  };

  Parts parts_of(smt::Expr address);
  smt::Expr moved(smt::Expr address, smt::Expr count, int64_t stride, smt::Expr bytes);
  smt::Expr size_of(Type type);
  smt::Expr at_start(int64_t round, const Cell& cell);
  smt::Expr overlaid(const Contents& below, const Contents& above);

  smt::Unknowns& unknowns_;
  Arithmetic& arithmetic_;
  std::vector<Move> moves_;
  std::map<unsigned, Parts> parts_;                // of the addresses that steps gave, by their ids
  std::map<int64_t, std::vector<Contents>> seen_;  // what each round has found at its start
};

}  // namespace graft::prover
