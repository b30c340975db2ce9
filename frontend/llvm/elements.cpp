#include "frontend/llvm/elements.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

namespace graft::importer {
namespace {

/// The record of an argument that the source says nothing of, but which a pointer is read out of.
SourceRecord guess_holder(const Argument& argument, const Elements& elements) {
  for (const User* user : argument.users()) {
    const auto* step = dyn_cast<GetElementPtrInst>(user);
    if (step == nullptr || !step->getSourceElementType()->isStructTy()) continue;
    return record_of(step->getSourceElementType(), step->getDataLayout());
  }
  if (elements.has_mixed_structs || elements.has_numbers) return {};
  return {8, {{0, argument.getType()}}};
}

}  // namespace

void Elements::note_access(Type* accessed) {
  const uint64_t size = size_of(accessed);
  if (!accessed->isFloatingPointTy()) accessed = Type::getIntNTy(accessed->getContext(), 8 * size);
  is_mixed |= type != nullptr && size_of(type) != size;
  if (type == nullptr || size < size_of(type) ||
      (size == size_of(type) && accessed->isIntegerTy())) {
    type = accessed;
  }
}

void Elements::note_declared(Type* named) {
  if (declared == nullptr || (named != nullptr && size_of(named) > size_of(declared)))
    declared = named;
}

ElementFinder::ElementFinder(const IrKernel& kernel) : kernel_(kernel) {
  for (const Argument& argument : kernel.function->args()) {
    const SourceParameter& parameter = kernel.parameters[argument.getArgNo()];
    if (parameter.pointee.empty()) continue;
    records_[&argument] = {&parameter, parameter.pointee.data()};
    for (const SourceRecord& record : parameter.pointee) {
      for (const SourceField& field : record.fields) {
        if (!field.type->isPointerTy()) continue;
        keys_[&field] =
            field.target < 0 ? static_cast<const void*>(&field) : &parameter.pointee[field.target];
      }
    }
  }
  for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(kernel.function)) {
    for (const Instruction& instruction : *block) join_operands(instruction);
  }
  // Once a pointer is stored, or comes from no known field, any field may hold any pointer.
  if (parents_.contains(&in_memory_)) {
    for (const auto& [field, key] : keys_) join(key, &in_memory_);
  }
  for (const Argument& argument : kernel.function->args()) {
    if (!argument.getType()->isPointerTy()) continue;
    const std::vector<SourceRecord>& records = kernel.parameters[argument.getArgNo()].pointee;
    behind(&argument).has_argument = true;
    if (records.empty() || records[0].cell_size() == 0) {
      behind(&argument).is_guessed = true;
    } else {
      note_record(&argument, records[0]);
    }
    for (const SourceRecord& record : records) {
      if (!record.fields.empty()) note_record(&record, record);
    }
  }
  for (const Instruction& instruction : instructions(*kernel.function)) note_types(instruction);
}

void ElementFinder::join_operands(const Instruction& instruction) {
  if (isa<StoreInst>(instruction) && instruction.getOperand(0)->getType()->isPointerTy()) {
    join(&in_memory_, &in_memory_);
    if (!isa<ConstantData>(instruction.getOperand(0))) join(instruction.getOperand(0), &in_memory_);
  }
  if (!instruction.getType()->isPointerTy()) return;
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
    const SourceField* field = field_read_by(*load);
    return join(load, field != nullptr ? key_of(*field) : &in_memory_);
  }
  for (const Value* operand : instruction.operand_values()) {
    if (operand->getType()->isPointerTy() && !isa<ConstantData, Function>(operand))
      join(operand, &instruction);
  }
}

const SourceField* ElementFinder::field_read_by(const LoadInst& load) {
  APInt offset(64, 0);
  const Value* base =
      load.getPointerOperand()->stripAndAccumulateConstantOffsets(kernel_.layout(), offset, true);
  // In an array of pointers, all lead to the same.
  const auto rows = records_.find(getUnderlyingObject(base));
  if (rows == records_.end()) return nullptr;
  const auto [parameter, record] = rows->second;
  if (rows->first != base && record->fields.size() != 1) return nullptr;
  const uint64_t within = offset.urem(std::max<uint64_t>(record->size, 1));
  for (const SourceField& field : record->fields) {
    if (offset.isNegative() || !field.type->isPointerTy() ||
        within - field.offset >= 8 * field.count)
      continue;
    if (field.target >= 0) records_[&load] = {parameter, &parameter->pointee[field.target]};
    return &field;
  }
  return nullptr;
}

/// The interpreter steps through an array of records by their cells, or else by bytes.
void ElementFinder::note_record(const void* key, const SourceRecord& record) {
  LLVMContext& context = kernel_.module->getContext();
  Type* cell = record.cell_size() == 0 ? Type::getInt8Ty(context) : record.cell();
  Elements& elements = behind(key);
  elements.note_access(cell);
  elements.has_argument = true;
  elements.has_mixed_structs |= record.cell_size() == 0;
  if (elements.in_source == nullptr || size_of(cell) > size_of(elements.in_source)) {
    elements.in_source = cell;
  }
}

void ElementFinder::note_types(const Instruction& instruction) {
  LLVMContext& context = instruction.getContext();
  // In optimised IR without types, an alignment is all that shows the elements of a merged access.
  const auto note_alignment = [&](const Value* pointer, MaybeAlign alignment, uint64_t size) {
    const uint64_t bytes = alignment.valueOrOne().value();
    if (kernel_.is_from_c || !kernel_.states_layout || bytes < 2 || bytes > 8 || size % bytes != 0)
      return;
    behind(pointer).note_declared(Type::getIntNTy(context, 8 * bytes));
  };
  if (const auto* step = dyn_cast<GetElementPtrInst>(&instruction)) {
    // Steps over single bytes are address arithmetic, and say nothing about the array.
    Type* type = step->getSourceElementType();
    if (type->isPointerTy() || kernel_.layout().getTypeAllocSize(type) <= 1) return;
    Type* cell = record_of(type, kernel_.layout()).cell();
    behind(step).has_mixed_structs |= cell == nullptr;
    behind(step).note_declared(cell);
  } else if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
    const auto* length = dyn_cast<ConstantInt>(transfer->getLength());
    const uint64_t size = length != nullptr ? length->getZExtValue() : 0;
    note_alignment(transfer->getRawDest(), transfer->getDestAlign(), size);
    if (const auto* copy = dyn_cast<MemTransferInst>(transfer)) {
      note_alignment(copy->getRawSource(), copy->getSourceAlign(), size);
    }
  } else if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
    Type* type = instruction.getAccessType();
    behind(pointer).note_access(type);
    (type->isPointerTy() ? behind(pointer).has_pointers : behind(pointer).has_numbers) = true;
    const Align alignment = isa<LoadInst>(instruction) ? cast<LoadInst>(instruction).getAlign()
                                                       : cast<StoreInst>(instruction).getAlign();
    if (type->isIntegerTy() && size_of(type) > alignment.value())
      note_alignment(pointer, alignment, 0);
  }
}

const void* ElementFinder::root(const void* key) {
  for (const void* above = nullptr; (above = parents_.lookup(key)) != nullptr && above != key;) {
    key = parents_[key] = parents_.lookup(above);
  }
  return key;
}

void ElementFinder::join(const void* a, const void* b) {
  assert(elements_.empty());
  const void* top = root(b);
  parents_[root(a)] = top;
  parents_[top] = top;
}

void complete_pointees(IrKernel& kernel) {
  std::map<const SourceParameter*, const Instruction*> guessed;
  const auto refuse = [&](const Instruction* load) {
    kernel.refuse(load,
                  "this reads a pointer out of an argument whose type graft cannot tell; it takes "
                  "types from debug information, but not those with unions or bit fields");
  };
  ElementFinder before(kernel);
  for (const Instruction& instruction : instructions(*kernel.function)) {
    if (!isa<LoadInst>(instruction) || !instruction.getType()->isPointerTy()) continue;
    const Elements& holder = before.behind(instruction.getOperand(0));
    for (const Argument& argument : kernel.function->args()) {
      SourceParameter& parameter = kernel.parameters[argument.getArgNo()];
      if (!parameter.pointee.empty() || &before.behind(&argument) != &holder) continue;
      parameter.pointee = {guess_holder(argument, holder)};
      if (parameter.pointee[0].fields.empty()) refuse(&instruction);
      guessed[&parameter] = &instruction;
    }
  }
  // A `void *` leads to what the kernel accesses through it.
  ElementFinder finder(kernel);
  for (SourceParameter& parameter : kernel.parameters) {
    std::vector<SourceRecord> added;
    for (SourceRecord& record : parameter.pointee) {
      for (SourceField& field : record.fields) {
        if (!field.type->isPointerTy() || field.target >= 0) continue;
        const Elements& target = finder.behind(field);
        if (target.type == nullptr || target.has_pointers) continue;
        if (target.is_mixed && guessed.contains(&parameter)) continue;
        field.target = static_cast<int>(parameter.pointee.size() + added.size());
        added.push_back({size_of(target.type), {{0, target.type}}});
      }
    }
    if (added.empty() && guessed.contains(&parameter)) refuse(guessed[&parameter]);
    append_range(parameter.pointee, added);
  }
}

}  // namespace graft::importer
