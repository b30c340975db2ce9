// The kernel's own arrays: its globals and its locals.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ReplaceConstant.h>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

constexpr uint64_t kMaxOwnedBytes = uint64_t{1} << 26;

/// Calls `visit` with the offset and the value of each part that is neither zero nor made of
/// others. A run of plain numbers counts as one part.
void for_each_part(const Constant* value, uint64_t offset, const DataLayout& layout,
                   function_ref<void(uint64_t, const Constant*)> visit) {
  if (value->isNullValue() || isa<UndefValue>(value)) return;
  if (!isa<ConstantAggregate>(value)) return visit(offset, value);
  auto* fields = dyn_cast<StructType>(value->getType());
  for (const Use& member : value->operands()) {
    const unsigned i = member.getOperandNo();
    const uint64_t start = fields != nullptr ? layout.getStructLayout(fields)->getElementOffset(i)
                                             : i * layout.getTypeAllocSize(member->getType());
    for_each_part(cast<Constant>(member), offset + start, layout, visit);
  }
}

bool is_plain_data(const Constant* part) {
  return isa<ConstantDataSequential, ConstantInt, ConstantFP>(part);
}

/// Why graft cannot hold it; empty if it can.
std::string fault_of(const IrKernel& kernel, const GlobalVariable& variable, bool is_constructed) {
  if (!variable.hasInitializer()) {
    return "is declared but not defined in this file; define it, name the file that does too, or "
           "pass it as an argument";
  }
  if (!variable.isConstant() && is_constructed) {
    return "is set by code that runs before main; make it constexpr, or pass it as an argument";
  }
  return array_size(kernel, &variable) > kMaxOwnedBytes ? "is larger than the limit of 64 MiB" : "";
}

/// A local is one place, so a loop cannot keep it while it makes the next.
void require_one_at_a_time(const IrKernel& kernel, AllocaInst& local,
                           const DominatorTree& dominators) {
  BasicBlock* block = local.getParent();
  SmallVector<BasicBlock*> next(successors(block));
  if (next.empty() || !isPotentiallyReachableFromMany(next, block, nullptr, &dominators)) return;
  SmallPtrSet<const Value*, 16> seen;
  for (SmallVector<const Value*> pending = {&local}; !pending.empty();) {
    const Value* address = pending.pop_back_val();
    for (const User* user : address->users()) {
      const auto* phi = dyn_cast<PHINode>(user);
      if ((isa<StoreInst>(user) && user->getOperand(0) == address) ||
          (phi != nullptr && !dominators.properlyDominates(block, phi->getParent()))) {
        kernel.refuse(&local,
                      "a buffer that is allocated in a loop cannot be kept beyond its trip, as "
                      "graft has one place for it; allocate room for all trips before the loop");
      }
      if (user->getType()->isPointerTy() && !isa<LoadInst>(user) && seen.insert(user).second)
        pending.push_back(user);
    }
  }
}

/// A graph's arrays start with numbers only, so the entry block stores the pointers of a table.
void store_pointers(IrKernel& kernel, GlobalVariable& table, const Instruction* user,
                    SmallVectorImpl<Instruction*>& stores) {
  const bool is_constant = table.isConstant();
  for_each_part(
      table.getInitializer(), 0, kernel.layout(), [&](uint64_t offset, const Constant* part) {
        if (is_plain_data(part)) return;
        if (!is_constant || !part->getType()->isPointerTy()) {
          kernel.refuse(user, plain_name(table.getName()) +
                                  " starts with addresses, which graft allows only in a constant");
        }
        table.setConstant(false);
        Inserter in(&kernel.function->front().front());
        in.SetCurrentDebugLocation(user->getDebugLoc());
        stores.push_back(in.CreateStore(const_cast<Constant*>(part), in.at_byte(&table, offset)));
      });
}

/// A buffer that is returned outlives the kernel, and its caller reads it.
void export_returned_buffers(IrKernel& kernel) {
  if (!kernel.function->getReturnType()->isPointerTy()) return;
  for (const ReturnInst* end : kernel.all_instructions<ReturnInst>()) {
    SmallVector<const Value*> arrays;
    getUnderlyingObjects(end->getReturnValue(), arrays, nullptr, 0);
    for (const Value* array : arrays) {
      auto* local = dyn_cast<AllocaInst>(const_cast<Value*>(array));
      if (local == nullptr) continue;
      require_one_at_a_time(kernel, *local, DominatorTree(*kernel.function));
      Type* bytes = ArrayType::get(Type::getInt8Ty(end->getContext()), array_size(kernel, local));
      replace(local, new GlobalVariable(*kernel.module, bytes, false, GlobalValue::ExternalLinkage,
                                        Constant::getNullValue(bytes), "returned"));
    }
  }
}

}  // namespace

uint64_t array_size(const IrKernel& kernel, const Value* array) {
  const auto* local = dyn_cast<AllocaInst>(array);
  if (local == nullptr)
    return kernel.layout().getTypeAllocSize(cast<GlobalVariable>(array)->getValueType());
  const auto* count = dyn_cast<ConstantInt>(local->getArraySize());
  if (count == nullptr) {
    kernel.refuse(local,
                  "the size of a local array must be a constant; pass the array as an argument");
  }
  return SaturatingMultiply<uint64_t>(kernel.layout().getTypeAllocSize(local->getAllocatedType()),
                                      count->getLimitedValue());
}

std::vector<uint8_t> bytes_of(const Constant* value, const DataLayout& layout) {
  std::vector<uint8_t> bytes;
  for_each_part(value, 0, layout, [&](uint64_t offset, const Constant* part) {
    if (!is_plain_data(part)) return;
    const uint64_t size = layout.getTypeStoreSize(part->getType());
    bytes.resize(offset + size);
    if (const auto* run = dyn_cast<ConstantDataSequential>(part)) {
      copy(run->getRawDataValues(), &bytes[offset]);
    } else {
      const auto* number = dyn_cast<ConstantFP>(part);
      const APInt bits =
          number != nullptr ? number->getValue().bitcastToAPInt() : part->getUniqueInteger();
      StoreIntToMemory(APInt::getSplat(8 * size, bits.zext(alignTo(bits.getBitWidth(), 8))),
                       &bytes[offset], size);
    }
  });
  return bytes;
}

void prepare_arrays(IrKernel& kernel) {
  if (kernel.is_from_memrefs) export_returned_buffers(kernel);
  const auto constructed = reachable_from({kernel.module->getNamedGlobal("llvm.global_ctors")});
  const DominatorTree dominators(*kernel.function);
  SmallPtrSet<const Value*, 16> seen;
  SmallVector<Constant*> globals;
  uint64_t total = 0;
  SmallVector<Instruction*> pending(reverse(kernel.all_instructions()));
  while (!pending.empty()) {
    Instruction* instruction = pending.pop_back_val();
    if (auto* local = dyn_cast<AllocaInst>(instruction)) {
      total = SaturatingAdd(total, array_size(kernel, local));
      require_one_at_a_time(kernel, *local, dominators);
    }
    for (SmallVector<Value*> operands(instruction->operand_values()); !operands.empty();) {
      Value* operand = operands.pop_back_val();
      if (isa<ConstantExpr>(operand))
        append_range(operands, cast<Constant>(operand)->operand_values());
      auto* variable = dyn_cast<GlobalVariable>(operand);
      if (variable == nullptr || !seen.insert(variable).second) continue;
      const std::string fault = fault_of(kernel, *variable, constructed.contains(variable));
      if (!fault.empty()) kernel.refuse(instruction, plain_name(variable->getName()) + " " + fault);
      total += array_size(kernel, variable);
      globals.push_back(variable);
      store_pointers(kernel, *variable, instruction, pending);
    }
    if (total > kMaxOwnedBytes) {
      kernel.refuse(instruction, "the global and local arrays are larger than the limit of 64 MiB");
    }
  }
  convertUsersOfConstantsToInstructions(globals, kernel.function);
}

json::Object describe_array(const IrKernel& kernel, const Value* array, Type* element) {
  const auto* variable = dyn_cast<GlobalVariable>(array);
  std::vector<uint8_t> bytes = variable != nullptr
                                   ? bytes_of(variable->getInitializer(), kernel.layout())
                                   : kernel.initial_bytes.lookup(array);
  while (!bytes.empty() && bytes.back() == 0) bytes.pop_back();
  const uint64_t size = array_size(kernel, array);
  const bool has_elements = element != nullptr && size % size_of(element) == 0;
  const bool is_boolean = variable != nullptr && holds_booleans(*variable);
  return json::Object{
      {"name", variable != nullptr ? json::fixUTF8(plain_name(variable->getName())) : ""},
      {"storage", variable == nullptr           ? "local"
                  : variable->isConstant()      ? "constant"
                  : variable->hasLocalLinkage() ? "internal"
                                                : "exported"},
      {"element", has_elements && size_of(element) > 1 ? text_of(element)
                  : is_boolean                         ? "i1"
                                                       : "i8"},
      {"size", size},
      {"bytes", toHex(bytes)}};
}

json::Object describe_global(IrKernel& kernel, StringRef symbol) {
  const GlobalVariable* variable = kernel.module->getNamedGlobal(symbol);
  if (variable == nullptr) fail(symbol + " is not a variable that this file defines");
  if (const std::string fault = fault_of(kernel, *variable, false); !fault.empty())
    fail(symbol + " " + fault);
  for_each_part(variable->getInitializer(), 0, kernel.layout(),
                [&](uint64_t, const Constant* part) {
                  if (!is_plain_data(part))
                    fail(symbol + " holds pointers, and graft's arrays start with numbers only");
                });
  json::Array shape;
  Type* type = variable->getValueType();
  for (; type->isArrayTy(); type = type->getArrayElementType())
    shape.push_back(type->getArrayNumElements());
  json::Object described =
      describe_array(kernel, variable, record_of(type, kernel.layout()).cell());
  described["shape"] = std::move(shape);
  described["holds_structs"] = !is_scalar(type);
  return described;
}

}  // namespace graft::importer
