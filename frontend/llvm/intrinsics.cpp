// Intrinsics and accesses that have no op of their own in patterns/llvm_ops.table.
#include <llvm/Analysis/ValueTracking.h>

#include <array>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

/// Each class of floats is a range of bit patterns, so a set of classes is a few such ranges.
Value* is_in_classes(Inserter& in, Value* number, uint64_t mask) {
  const unsigned width = number->getType()->getScalarSizeInBits();
  const uint64_t sign = uint64_t{1} << (width - 1);
  const uint64_t normal = uint64_t{1} << (width == 32 ? 23 : 52);
  const uint64_t infinity = sign - normal;
  // Zero, subnormal, normal, infinite, signalling NaN and quiet NaN: where the magnitudes of each
  // start, and LLVM's bits for the positive and the negative ones.
  const std::array<uint64_t, 7> starts = {
      0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
  constexpr std::array<int, 6> kPositive = {6, 7, 8, 9, 0, 1};
  constexpr std::array<int, 6> kNegative = {5, 4, 3, 2, 0, 1};
  const auto signs_of = [&](size_t kind) {
    return (mask >> kPositive[kind] & 1) | (mask >> kNegative[kind] & 1) << 1;
  };
  Value* bits = in.CreateBitCast(number, in.getIntNTy(width));
  Value* result = in.getFalse();
  for (size_t first = 0, end = 0; first < kPositive.size(); first = end) {
    const uint64_t signs = signs_of(first);
    while (end < kPositive.size() && signs_of(end) == signs) ++end;
    if (signs == 0) continue;
    Value* offset = in.CreateSub(signs == 3 ? in.CreateAnd(bits, sign - 1) : bits,
                                 in.getIntN(width, starts[first] | (signs == 2 ? sign : 0)));
    result = in.CreateOr(result,
                         in.CreateICmpULT(offset, in.getIntN(width, starts[end] - starts[first])));
  }
  return result;
}

/// The same value from plainer instructions, or null.
Value* expansion_of(IntrinsicInst* call) {
  if (call->arg_empty()) return nullptr;
  Inserter in(call);
  Value* first = call->getArgOperand(0);
  Type* type = call->getType();
  switch (call->getIntrinsicID()) {
    case Intrinsic::threadlocal_address:
    case Intrinsic::launder_invariant_group:
    case Intrinsic::strip_invariant_group:
    case Intrinsic::arithmetic_fence:
      return first;
    case Intrinsic::is_fpclass:
      return is_in_classes(in, first, cast<ConstantInt>(call->getArgOperand(1))->getZExtValue());
    case Intrinsic::lround:
    case Intrinsic::llround:
      return in.CreateFPToSI(in.CreateUnaryIntrinsic(Intrinsic::round, first), type);
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return in.CreateFPToSI(in.CreateUnaryIntrinsic(Intrinsic::rint, first), type);
    case Intrinsic::roundeven:
      return in.CreateUnaryIntrinsic(Intrinsic::rint, first);
    case Intrinsic::fptosi_sat:  // graft's own conversions saturate
      return in.op("llvm_fptosi", type, {first});
    case Intrinsic::fptoui_sat:
      return in.op("llvm_fptoui", type, {first});
    case Intrinsic::scmp:
    case Intrinsic::ucmp: {
      const auto less = cast<CmpIntrinsic>(call)->getLTPredicate();
      Value* second = call->getArgOperand(1);
      return in.CreateSub(in.CreateZExt(in.CreateICmp(less, second, first), type),
                          in.CreateZExt(in.CreateICmp(less, first, second), type));
    }
    default:
      return nullptr;
  }
}

/// Whether it only informs the optimiser or the debugger.
bool is_hint(const IntrinsicInst& call) {
  return call.isAssumeLikeIntrinsic() ||
         is_contained({Intrinsic::prefetch, Intrinsic::stacksave, Intrinsic::stackrestore,
                       Intrinsic::donothing},
                      call.getIntrinsicID());
}

/// graft merges and moves accesses, which only the kernel's own locals cannot show.
void make_plain(const IrKernel& kernel, Instruction* access) {
  if (access->isAtomic()) kernel.refuse(access, "graft cannot compile an atomic access");
  if (!access->isVolatile()) return;
  for (const Value* operand : access->operand_values()) {
    if (!operand->getType()->isPointerTy() || isa<Function>(operand)) continue;
    if (isa<StoreInst>(access) && operand != getLoadStorePointerOperand(access)) continue;
    const Value* array = getUnderlyingObject(operand, 0);
    const auto* global = dyn_cast<GlobalVariable>(array);
    if (isa<AllocaInst>(array) || (global != nullptr && global->isConstant())) continue;
    kernel.refuse(access,
                  "graft cannot compile a volatile access, since it merges and moves accesses; if "
                  "nothing else uses this memory, take the word away with -D volatile=");
  }
  if (auto* load = dyn_cast<LoadInst>(access)) load->setVolatile(false);
  if (auto* store = dyn_cast<StoreInst>(access)) store->setVolatile(false);
}

}  // namespace

void drop_hints(IrKernel& kernel) {
  for (Instruction* instruction : kernel.all_instructions()) {
    make_plain(kernel, instruction);
    const auto* call = dyn_cast<IntrinsicInst>(instruction);
    if (call == nullptr || !is_hint(*call)) continue;
    if (!call->use_empty()) {
      // An annotation passes its operand on, and only other hints use the other results.
      const bool passes =
          !call->arg_empty() && call->getArgOperand(0)->getType() == call->getType();
      instruction->replaceAllUsesWith(passes ? call->getArgOperand(0)
                                             : Constant::getNullValue(call->getType()));
    }
    instruction->eraseFromParent();
  }
  kernel.run_passes("function(sroa<preserve-cfg>,dce)");
}

void lower_intrinsics(IrKernel& kernel) {
  for (Instruction* instruction : kernel.all_instructions()) {
    auto* call = dyn_cast<IntrinsicInst>(instruction);
    Value* plain = call != nullptr ? expansion_of(call) : nullptr;
    if (isa<FreezeInst>(instruction)) plain = instruction->getOperand(0);  // graft has no poison
    if (plain != nullptr) replace(instruction, plain);
  }
}

}  // namespace graft::importer
