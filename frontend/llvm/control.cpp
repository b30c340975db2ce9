// Branches, and the paths on which a run cannot end well.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

/// The source promises that such a block never runs.
bool is_impossible(const BasicBlock* block) {
  return isa<UnreachableInst>(*block->getFirstNonPHIOrDbgOrLifetime());
}

}  // namespace

void cut_dead_ends(Function& function) {
  df_iterator_default_set<BasicBlock*> can_return;
  for (BasicBlock& block : function) {
    if (!isa<ReturnInst, ResumeInst>(block.getTerminator())) continue;
    for ([[maybe_unused]] BasicBlock* before : inverse_depth_first_ext(&block, can_return)) {
    }
  }
  for (BasicBlock& block : function) {
    if (can_return.contains(&block) || is_impossible(&block) || block.isEHPad()) continue;
    const DebugLoc place = block.getTerminator()->getDebugLoc();
    changeToUnreachable(&*block.getFirstNonPHIIt());
    Inserter in(block.getTerminator());
    if (place) in.SetCurrentDebugLocation(place);
    in.CreateIntrinsic(in.getVoidTy(), Intrinsic::trap, {});
  }
  EliminateUnreachableBlocks(function);
}

// Every array can store, and none has anything at null.
void lower_control(IrKernel& kernel) {
  Function& function = *kernel.function;
  if (none_of(instructions(function), IsaPred<ReturnInst>)) {
    kernel.refuse(nullptr, plain_name(function.getName()) + " never returns");
  }
  kernel.run_passes("function(lower-switch)");
  for (BasicBlock& block : function) {
    auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    for (const unsigned side : {0, 1}) {
      if (!is_impossible(branch->getSuccessor(side))) continue;
      branch->setCondition(ConstantInt::getBool(block.getContext(), side == 1));
    }
    ConstantFoldTerminator(&block);
  }
  EliminateUnreachableBlocks(function);
  function.addFnAttr(Attribute::NullPointerIsValid);
  for (Instruction* end : kernel.all_instructions<UnreachableInst>()) {
    Instruction* trap = end->getPrevNode();
    Inserter in(end);
    if (isa_and_nonnull<CallInst>(trap)) {
      in.SetCurrentDebugLocation(trap->getDebugLoc());
      trap->eraseFromParent();
    }
    in.CreateStore(in.getInt32(1), ConstantPointerNull::get(in.getPtrTy()));
    Type* result = function.getReturnType();
    in.CreateRet(result->isVoidTy() ? nullptr : Constant::getNullValue(result));
    end->eraseFromParent();
  }
}

}  // namespace graft::importer
