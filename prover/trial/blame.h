// Finds the rule at fault where many fired together, and no graph between them can be run.
//
// This is fault localisation by spectra: a wrong rule has fired in the graphs that went wrong, and
// in few that went right. The best suspect is blamed and explains all the failures in which it
// fired, so one wrong rule gets one verdict, and the rules that only fired beside it get none.
#pragma once

#include "prover/trial/differential.h"

namespace graft::prover {

/// What is known of the rules beforehand, by rule_key.
struct Suspects {
  std::set<std::string> known;    // to be wrong
  std::set<std::string> likely;   // as an example of theirs fails
  std::set<std::string> cleared;  // by a proof
};

/// Turns the trial's shared failures into those of single rules.
void assign_blame(Trial& trial, const Suspects& suspects);

}  // namespace graft::prover
