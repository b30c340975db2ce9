// Accesses that span several elements. Neura's memory is one of elements, so these become one
// access for each.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "frontend/llvm/elements.h"

namespace graft::importer {
namespace {

constexpr uint64_t kMostUnrolled = 4;      // elements; more take fewer ops as a loop
constexpr unsigned kGuessedAlignment = 2;  // an array that nothing else accesses is taken for ints

/// The entry block runs once, so what it first puts in a local array can be there from the start.
class InitialValues {
 public:
  explicit InitialValues(IrKernel& kernel) : kernel_(kernel) {}

  void fold_all() {
    for (Instruction& instruction : make_early_inc_range(kernel_.function->front())) {
      if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction);
          transfer && fold(*transfer)) {
        instruction.eraseFromParent();
        continue;
      }
      for (const Value* operand : instruction.operand_values()) {
        if (!instruction.mayReadOrWriteMemory() || !operand->getType()->isPointerTy()) continue;
        const Value* array = getUnderlyingObject(operand, 0);
        if (!isa<AllocaInst, Argument, Constant>(array)) return;
        touched_.insert(array);
      }
    }
  }

 private:
  /// The array and the offset in it, if so many bytes from the pointer on lie within one.
  std::pair<const Value*, uint64_t> place_of(const Value* pointer, uint64_t length) const {
    APInt offset(64, 0);
    const Value* array = pointer->stripAndAccumulateConstantOffsets(kernel_.layout(), offset, true);
    const uint64_t size = isa<AllocaInst, GlobalVariable>(array) ? array_size(kernel_, array) : 0;
    const bool fits = length <= size && offset.ule(size - length);
    return {fits ? array : nullptr, offset.getZExtValue()};
  }

  bool fold(const MemIntrinsic& transfer) {
    const auto* length = dyn_cast<ConstantInt>(transfer.getLength());
    if (length == nullptr) return false;
    const uint64_t size = length->getZExtValue();
    const auto [to, start] = place_of(transfer.getRawDest(), size);
    if (!isa_and_nonnull<AllocaInst>(to) || touched_.contains(to)) return false;
    std::vector<uint8_t> given;
    if (const auto* byte = dyn_cast<ConstantInt>(transfer.getArgOperand(1))) {
      given.assign(size, static_cast<uint8_t>(byte->getZExtValue()));
    } else {
      const auto [from, first] = place_of(transfer.getArgOperand(1), size);
      const auto* table = dyn_cast_or_null<GlobalVariable>(from);
      if (table == nullptr || !table->isConstant()) return false;
      given = bytes_of(table->getInitializer(), kernel_.layout());
      given.resize(first + size);
      given.erase(given.begin(), given.begin() + static_cast<ptrdiff_t>(first));
    }
    std::vector<uint8_t>& bytes = kernel_.initial_bytes[to];
    bytes.resize(std::max<size_t>(bytes.size(), start + size));
    copy(given, bytes.data() + start);
    return true;
  }

  IrKernel& kernel_;
  SmallPtrSet<const Value*, 8> touched_;
};

/// An argument of no declared type must be moved in its own elements, since its accesses say what
/// those are.
Type* choose_element(const IrKernel& kernel, ElementFinder& finder, const MemIntrinsic& transfer) {
  SmallVector<const Value*> pointers = {transfer.getRawDest()};
  if (isa<MemTransferInst>(transfer)) pointers.push_back(transfer.getArgOperand(1));
  const unsigned alignment =
      std::min(computeKnownBits(transfer.getLength(), kernel.layout()).countMinTrailingZeros(), 3U);
  Type* element = nullptr;
  bool is_fixed = false;
  for (const Value* pointer : pointers) {
    const Elements& known = finder.behind(pointer);
    Type* type = known.type != nullptr ? known.type : known.declared;
    if (type == nullptr) continue;
    const bool divides = size_of(type) <= uint64_t{1} << alignment;
    if (known.is_guessed && (!divides || (is_fixed && size_of(type) != size_of(element)))) {
      kernel.refuse(&transfer,
                    "graft cannot tell that this " +
                        transfer.getCalledFunction()->getName().drop_front(5).split('.').first +
                        " moves whole elements of its arrays; write it as a loop");
    }
    const bool is_narrower = element == nullptr || size_of(type) < size_of(element);
    if (divides && !is_fixed && (known.has_argument || is_narrower)) element = type;
    is_fixed |= known.is_guessed;
  }
  if (element == nullptr) {
    element = Type::getIntNTy(transfer.getContext(), 8U << std::min(alignment, kGuessedAlignment));
  }
  for (const Value* pointer : pointers) finder.behind(pointer).note_access(element);
  return element;
}

// LLVM's own expansion moves bytes, and tests at the bottom of its loop.
void expand(MemIntrinsic* transfer, Type* element) {
  Inserter in(transfer);
  const bool fills = !isa<MemTransferInst>(transfer);
  Value* to = transfer->getRawDest();
  Value* from = transfer->getArgOperand(1);
  if (fills) {
    const unsigned width = element->getScalarSizeInBits();
    from = in.CreateMul(in.CreateZExt(from, in.getIntNTy(width)),
                        in.getInt(APInt::getSplat(width, APInt(8, 1))));
    if (isa<Constant>(from) && cast<Constant>(from)->isNullValue())
      from = Constant::getNullValue(element);
  }
  const auto read = [&](Value* index) -> Value* {
    return fills ? from : in.CreateLoad(element, in.CreateGEP(element, from, index));
  };
  const auto write = [&](Value* index, Value* value) {
    in.CreateStore(value, in.CreateGEP(element, to, index));
  };
  Value* count = in.CreateLShr(in.CreateZExt(transfer->getLength(), in.getInt64Ty()),
                               Log2_64(size_of(element)));
  if (const auto* few = dyn_cast<ConstantInt>(count);
      few != nullptr && few->getValue().ule(kMostUnrolled)) {
    SmallVector<Value*> values;
    while (values.size() < few->getZExtValue()) values.push_back(read(in.getInt64(values.size())));
    for (const auto& [i, value] : enumerate(values)) write(in.getInt64(i), value);
    return;
  }
  BasicBlock* before = transfer->getParent();
  BasicBlock* after = SplitBlock(before, transfer);
  BasicBlock* head = BasicBlock::Create(in.getContext(), "", before->getParent(), after);
  BasicBlock* body = BasicBlock::Create(in.getContext(), "", before->getParent(), after);
  before->getTerminator()->setSuccessor(0, head);
  in.SetInsertPoint(head);
  PHINode* step = in.CreatePHI(in.getInt64Ty(), 2);
  step->addIncoming(in.getInt64(0), before);
  in.SetInsertPoint(body);
  Value* next = in.Insert(BinaryOperator::CreateAdd(step, in.getInt64(1)));
  step->addIncoming(next, body);
  Value* index = step;
  if (isa<MemMoveInst>(transfer)) {
    Value* from_the_end = in.CreateSub(count, next);
    index = in.CreateSelect(in.CreateICmpUGT(to, from), from_the_end, step);
  }
  write(index, read(index));
  in.CreateBr(head);
  in.SetInsertPoint(head);
  in.CreateCondBr(in.CreateICmpSLT(step, count), body, after);
}

/// The type of the fields that an integer access to an argument spans; null if it is to stay whole.
Type* field_type(const Elements& elements, Type* whole) {
  Type* field = elements.has_mixed_structs ? nullptr : elements.in_source;
  if (field == nullptr ||
      (elements.declared != nullptr && size_of(elements.declared) > size_of(field))) {
    field = elements.declared;
  }
  if (!elements.has_argument || !whole->isIntegerTy() || field == nullptr) return nullptr;
  const unsigned width = field->getScalarSizeInBits();
  return whole->getIntegerBitWidth() > width && whole->getIntegerBitWidth() % width == 0 ? field
                                                                                         : nullptr;
}

}  // namespace

void split_wide_accesses(IrKernel& kernel) {
  ElementFinder finder(kernel);
  // Only one end of a copy may have an address that names the struct.
  for (const StoreInst* store : kernel.all_instructions<StoreInst>()) {
    const auto* load = dyn_cast<LoadInst>(store->getValueOperand());
    if (load == nullptr) continue;
    Elements& to = finder.behind(store->getPointerOperand());
    Elements& from = finder.behind(load->getPointerOperand());
    if (to.declared == nullptr) to.declared = from.declared;
    if (from.declared == nullptr) from.declared = to.declared;
  }
  // The loads come first, so that the stores find their fields.
  std::vector<std::pair<Instruction*, Type*>> wide;
  for (Instruction& access : instructions(*kernel.function)) {
    const Value* pointer = getLoadStorePointerOperand(&access);
    Type* field = pointer != nullptr ? field_type(finder.behind(pointer), getLoadStoreType(&access))
                                     : nullptr;
    if (field != nullptr) wide.emplace_back(&access, field);
  }
  std::stable_partition(wide.begin(), wide.end(),
                        [](const auto& each) { return isa<LoadInst>(each.first); });
  for (const auto& [access, field] : wide) {
    Inserter in(access);
    SmallVector<Value*> loaded;
    for (unsigned bit = 0; bit < getLoadStoreType(access)->getIntegerBitWidth();
         bit += field->getScalarSizeInBits()) {
      Value* part =
          isa<StoreInst>(access) ? in.bits_of(access->getOperand(0), bit, field) : nullptr;
      Value* address = in.at_byte(getLoadStorePointerOperand(access), bit / 8);
      part != nullptr ? void(in.CreateStore(part, address))
                      : loaded.push_back(in.CreateLoad(field, address));
    }
    loaded.empty() ? void(access->eraseFromParent()) : replace(access, in.joined(loaded));
  }
  kernel.run_passes("function(dce)");
}

void expand_transfers(IrKernel& kernel) {
  InitialValues(kernel).fold_all();
  ElementFinder finder(kernel);
  std::vector<std::pair<MemIntrinsic*, Type*>> transfers;
  for (MemIntrinsic* transfer : kernel.all_instructions<MemIntrinsic>()) {
    transfers.emplace_back(transfer, choose_element(kernel, finder, *transfer));
  }
  for (const auto& [transfer, element] : transfers) {
    expand(transfer, element);
    transfer->eraseFromParent();
  }
}

}  // namespace graft::importer
