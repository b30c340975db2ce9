// Loops as libraries write them, made into loops as graft's passes and a loop_control like them.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

constexpr unsigned kMaxFormulaSize = 24;  // a longer one costs more ops than it saves
constexpr int kMaxAddressDepth = 4;

class LoopIndexer {
 public:
  explicit LoopIndexer(Function& function)
      : library_facts_(Triple(function.getParent()->getTargetTriple())),
        library_(library_facts_),
        assumptions_(function),
        dominators_(function),
        loops_(dominators_),
        evolution_(function, library_, assumptions_, dominators_, loops_),
        index_type_(Type::getInt64Ty(function.getContext())) {}

  /// Inner loops come first, as a pointer steps evenly in an outer one only by where they leave it.
  bool run() {
    bool changed = false;
    const auto outer_first = loops_.getLoopsInPreorder();
    for (Loop* loop : reverse(outer_first)) {
      if (loop->getLoopPredecessor() == nullptr || loop->getLoopLatch() == nullptr) continue;
      if (!index(*loop)) continue;
      evolution_.forgetAllLoops();
      changed = true;
    }
    return changed;
  }

 private:
  SCEVExpander expander() {
#if LLVM_VERSION_MAJOR < 22
    return SCEVExpander(evolution_, evolution_.getDataLayout(), "index", false);
#else
    return SCEVExpander(evolution_, "index", false);
#endif
  }

  bool is_cheap(const SCEV* formula, const Instruction* at) {
    return !isa<SCEVCouldNotCompute>(formula) && formula->getExpressionSize() <= kMaxFormulaSize &&
           !SCEVExprContains(formula, IsaPred<SCEVPtrToIntExpr>) &&
           expander().isSafeToExpandAt(formula, at);
  }

  Value* expand(const SCEV* formula, Instruction* at) {
    return expander().expandCodeFor(formula, formula->getType(), at);
  }

  /// What each trip adds to the value, if that stays the same; otherwise null.
  const SCEV* step_of(Value* value, const Loop& loop) {
    if (!evolution_.isSCEVable(value->getType())) return nullptr;
    const auto* steps = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(value));
    return steps != nullptr && steps->getLoop() == &loop && steps->isAffine() ? steps->getOperand(1)
                                                                              : nullptr;
  }

  /// The header or the latch, if it leaves the loop by a test of a pointer, or of a falling number
  /// that no loop_control can count.
  BasicBlock* awkward_exit(const Loop& loop) {
    for (BasicBlock* block : {loop.getHeader(), loop.getLoopLatch()}) {
      if (!loop.isLoopExiting(block) || !isa<BranchInst>(block->getTerminator())) continue;
      const auto* test =
          dyn_cast<ICmpInst>(cast<BranchInst>(block->getTerminator())->getCondition());
      for (unsigned side = 0; test != nullptr && side < 2; ++side) {
        const SCEV* step = step_of(test->getOperand(side), loop);
        if (step == nullptr) continue;
        if (test->getOperand(side)->getType()->isPointerTy()) return block;
        if (evolution_.isKnownNegative(step) && !test->isSigned()) return block;
      }
    }
    return nullptr;
  }

  /// How often the loop gets past this test, as an index; null if that is unknown or dear.
  const SCEV* passes_of(const Loop& loop, BasicBlock* tester) {
    const SCEV* passes = evolution_.getExitCount(&loop, tester);
    if (!is_cheap(passes, loop.getLoopPredecessor()->getTerminator())) return nullptr;
    passes = evolution_.getNoopOrZeroExtend(passes, index_type_);
    // No run lasts for 2^63 trips, unless it is another exit that ends it.
    return loop.getExitingBlock() != nullptr || evolution_.isKnownNonNegative(passes) ? passes
                                                                                      : nullptr;
  }

  /// A counter that already goes 0, 1, 2 and never wraps.
  PHINode* own_index(const Loop& loop) {
    for (PHINode& phi : loop.getHeader()->phis()) {
      const SCEV* step = phi.getType()->isIntegerTy() ? step_of(&phi, loop) : nullptr;
      if (step == nullptr || !step->isOne()) continue;
      const auto* steps = cast<SCEVAddRecExpr>(evolution_.getSCEV(&phi));
      if (steps->getStart()->isZero() && (steps->hasNoUnsignedWrap() || steps->hasNoSignedWrap()))
        return &phi;
    }
    return nullptr;
  }

  /// Code after the loop gets the last value of a pointer without waiting for it.
  void foresee_last_pointers(const Loop& loop) {
    std::vector<std::pair<Use*, const SCEV*>> uses;
    const auto place_of = [](const Use& use) {
      const auto* phi = dyn_cast<PHINode>(use.getUser());
      return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator()
                            : cast<Instruction>(use.getUser());
    };
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& pointer : *block) {
        if (!pointer.getType()->isPointerTy() || step_of(&pointer, loop) == nullptr) continue;
        const SCEV* last = evolution_.getSCEVAtScope(&pointer, loop.getParentLoop());
        if (!evolution_.isLoopInvariant(last, &loop)) continue;
        for (Use& use : pointer.uses()) {
          if (!loop.contains(cast<Instruction>(use.getUser())) && is_cheap(last, place_of(use)))
            uses.emplace_back(&use, last);
        }
      }
    }
    for (const auto& [use, last] : uses) use->set(expand(last, place_of(*use)));
  }

  bool index(Loop& loop) {
    Instruction* entry = loop.getLoopPredecessor()->getTerminator();
    BasicBlock* tester = awkward_exit(loop);
    const bool retests = tester != nullptr;
    const SCEV* passes = retests ? passes_of(loop, tester) : nullptr;
    PHINode* counter = retests ? nullptr : own_index(loop);
    if (passes == nullptr && counter == nullptr) return false;

    // Integers with steps that are not constant would only trade an addition for a product.
    std::vector<std::pair<PHINode*, const SCEV*>> stepping;
    for (PHINode& phi : loop.getHeader()->phis()) {
      const SCEV* step = &phi != counter ? step_of(&phi, loop) : nullptr;
      if (step != nullptr && (phi.getType()->isPointerTy() ? is_cheap(step, entry)
                                                           : retests && isa<SCEVConstant>(step))) {
        stepping.emplace_back(&phi, step);
      }
    }
    if (stepping.empty()) return false;
    foresee_last_pointers(loop);

    Inserter in(&*loop.getHeader()->getFirstInsertionPt());
    in.SetCurrentDebugLocation(loop.getHeader()->getTerminator()->getDebugLoc());
    Value* next = nullptr;
    if (retests) {
      counter = PHINode::Create(index_type_, 2, "", loop.getHeader()->begin());
      next = BinaryOperator::CreateNSWAdd(counter, in.getInt64(1), "",
                                          loop.getLoopLatch()->getTerminator()->getIterator());
      for (BasicBlock* before : predecessors(loop.getHeader())) {
        counter->addIncoming(loop.contains(before) ? next : in.getInt64(0), before);
      }
      const bool at_top = tester != loop.getLoopLatch();
      Value* end = expand(
          at_top ? passes : evolution_.getAddExpr(passes, evolution_.getOne(index_type_)), entry);
      auto* branch = cast<BranchInst>(tester->getTerminator());
      if (!loop.contains(branch->getSuccessor(0))) branch->swapSuccessors();
      branch->setCondition(Inserter(branch).CreateICmpSLT(at_top ? counter : next, end));
    }
    std::vector<Value*> values;
    for (const auto& [phi, step] : stepping)
      values.push_back(value_at(in, counter, phi, step, entry));
    for (const auto& [each, value] : zip_equal(stepping, values)) {
      evolution_.forgetValue(each.first);
      replace(each.first, value);
    }
    return true;
  }

  Value* value_at(Inserter& in, Value* counter, PHINode* phi, const SCEV* step,
                  Instruction* entry) {
    Value* first = phi->getIncomingValueForBlock(entry->getParent());
    Value* index = in.CreateZExtOrTrunc(counter, step->getType());
    // The size of an element is kept apart, so that the address can count elements.
    const auto* product = dyn_cast<SCEVMulExpr>(step);
    const auto* size = dyn_cast<SCEVConstant>(product != nullptr ? product->getOperand(0) : step);
    if (size != step) {
      SmallVector<const SCEV*> rest(size != nullptr ? product->operands().drop_front()
                                                    : ArrayRef(step));
      index = in.CreateMul(index, expand(evolution_.getMulExpr(rest), entry));
    }
    const APInt factor = size != nullptr ? size->getAPInt() : APInt(64, 1);
    if (phi->getType()->isPointerTy())
      return in.CreatePtrAdd(first, in.CreateMul(index, in.getInt(factor)));
    Value* moved = in.CreateMul(index, in.getInt(factor.abs()));
    return factor.isNegative() ? in.CreateSub(first, moved) : in.CreateAdd(first, moved);
  }

  const TargetLibraryInfoImpl library_facts_;
  TargetLibraryInfo library_;
  AssumptionCache assumptions_;
  DominatorTree dominators_;
  LoopInfo loops_;
  ScalarEvolution evolution_;
  Type* const index_type_;
};

/// The value as it would be at the end of a block before this one. With `in`, makes it there.
/// Null if it needs more than a little arithmetic.
Value* translated(Value* value, const BasicBlock* block, const BasicBlock* before, Inserter* in,
                  int depth = 0) {
  auto* own = dyn_cast<Instruction>(value);
  if (own == nullptr || own->getParent() != block) return value;
  if (const auto* phi = dyn_cast<PHINode>(own)) return phi->getIncomingValueForBlock(before);
  if (depth == kMaxAddressDepth || own->mayReadOrWriteMemory()) return nullptr;
  Instruction* copy = in != nullptr ? own->clone() : own;
  for (Use& operand : copy->operands()) {
    Value* earlier = translated(operand, block, before, in, depth + 1);
    if (earlier == nullptr) return nullptr;
    if (in != nullptr) operand = earlier;
  }
  return in != nullptr ? in->Insert(copy) : copy;
}

/// The phi or select by which a loop chooses the array of a store anew in each trip, if it also
/// loads from one of those arrays. Only then does the choice look like a dependence.
Instruction* choice_of(StoreInst& store, const LoopInfo& loops) {
  const Loop* loop = loops.getLoopFor(store.getParent());
  auto* choice = dyn_cast<Instruction>(getUnderlyingObject(store.getPointerOperand()));
  if (loop == nullptr || !isa_and_nonnull<PHINode, SelectInst>(choice) ||
      choice->getParent() != store.getParent() ||
      (isa<PHINode>(choice) && loops.isLoopHeader(store.getParent()))) {
    return nullptr;
  }
  SmallVector<const Value*> arrays;
  getUnderlyingObjects(choice, arrays);
  for (const BasicBlock* block : loop->blocks()) {
    for (const Instruction& load : *block) {
      if (isa<LoadInst>(load) && arrays.size() > 1 &&
          is_contained(arrays, getUnderlyingObject(load.getOperand(0))))
        return choice;
    }
  }
  return nullptr;
}

void separate(StoreInst* store, Instruction* choice) {
  if (auto* select = dyn_cast<SelectInst>(choice)) {
    // The address is made again after a branch, from a phi.
    auto* address = dyn_cast<Instruction>(store->getPointerOperand());
    if (address != select && address->getOperand(0) != select) return;
    Instruction* ends[2] = {};
    SplitBlockAndInsertIfThenElse(select->getCondition(), store->getIterator(), &ends[0], &ends[1]);
    Inserter in(store);
    PHINode* phi = in.CreatePHI(select->getType(), 2);
    for (const unsigned side : {0, 1})
      phi->addIncoming(select->getOperand(side + 1), ends[side]->getParent());
    Instruction* again = address != select ? in.Insert(address->clone()) : phi;
    again->replaceUsesOfWith(select, phi);
    store->setOperand(1, again);
  }
  BasicBlock* block = store->getParent();
  const auto earlier = make_range(block->begin(), store->getIterator());
  const SmallSetVector<BasicBlock*, 4> sources(pred_begin(block), pred_end(block));
  if (any_of(earlier, [](const Instruction& each) { return each.mayReadOrWriteMemory(); }) ||
      !all_of(store->operands(),
              [&](Value* each) { return translated(each, block, sources[0], nullptr); })) {
    return;
  }
  for (BasicBlock* before : sources) {
    if (before->getSingleSuccessor() == nullptr) before = SplitBlockPredecessors(block, before, "");
    Inserter in(before->getTerminator());
    in.SetCurrentDebugLocation(store->getDebugLoc());
    Value* value = translated(store->getValueOperand(), block, before, &in);
    in.CreateStore(value, translated(store->getPointerOperand(), block, before, &in));
  }
  store->eraseFromParent();
}

}  // namespace

void index_loops(IrKernel& kernel) {
  if (LoopIndexer(*kernel.function).run()) kernel.run_passes("function(instsimplify,dce,sink)");
}

void separate_stores(IrKernel& kernel) {
  const LoopInfo loops{DominatorTree(*kernel.function)};
  std::vector<std::pair<StoreInst*, Instruction*>> merged;
  for (StoreInst* store : kernel.all_instructions<StoreInst>()) {
    if (Instruction* choice = choice_of(*store, loops)) merged.emplace_back(store, choice);
  }
  for (const auto& [store, choice] : merged) separate(store, choice);
}

}  // namespace graft::importer
