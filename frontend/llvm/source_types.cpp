// What the pointers that a function takes point to, as its source declares them.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <optional>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

constexpr int kMaxTypeDepth = 64;
constexpr size_t kMaxRecords = 64;  // pointers that lead further have no known target
constexpr size_t kMaxFields = 4096;
constexpr size_t kMaxTypesSeen = 100'000;      // for one parameter
constexpr uint64_t kMaxStructBytes = 1 << 20;  // structs of structs are read field by field
constexpr uint64_t kMaxInRegisters = 16;       // bytes of a struct that is passed by value

SourceRecord single(Type* type, int target = -1) { return {size_of(type), {{0, type, 1, target}}}; }

/// Fails if the copies overlap what is there, or if they make too many fields.
bool append(SourceRecord& record, const SourceRecord& part, uint64_t offset, uint64_t count = 1) {
  const bool is_one_run = part.fields.size() == 1 && part.cell_size() != 0;
  for (uint64_t copy = 0; copy < (is_one_run ? 1 : count) && !part.fields.empty(); ++copy) {
    for (SourceField field : part.fields) {
      field.offset += offset + copy * part.size;
      if (is_one_run) field.count *= count;
      SourceField* last = record.fields.empty() ? nullptr : &record.fields.back();
      const uint64_t end = last == nullptr ? 0 : last->offset + last->count * size_of(last->type);
      if (field.offset < end || record.fields.size() == kMaxFields) return false;
      if (last != nullptr && field.offset == end && field.type == last->type &&
          field.target == last->target) {
        last->count += field.count;
      } else {
        record.fields.push_back(field);
      }
    }
  }
  return count > 0;
}

bool has_tag(const DIType* type, std::initializer_list<dwarf::Tag> tags) {
  return type != nullptr && is_contained(tags, type->getTag());
}
bool is_struct(const DIType* type) {
  return has_tag(type, {dwarf::DW_TAG_structure_type, dwarf::DW_TAG_class_type});
}
bool is_pointer(const DIType* type) {
  return has_tag(type, {dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                        dwarf::DW_TAG_rvalue_reference_type});
}
const DIType* base_of(const DIType* type) {
  const auto* derived = dyn_cast<DIDerivedType>(type);
  return derived != nullptr ? derived->getBaseType() : cast<DICompositeType>(type)->getBaseType();
}

/// Without typedefs and qualifiers. Null for void.
const DIType* bare(const DIType* type, dwarf::Tag also = dwarf::DW_TAG_typedef) {
  for (int depth = 0; depth < kMaxTypeDepth &&
                      has_tag(type, {also, dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                                     dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type,
                                     dwarf::DW_TAG_atomic_type});
       ++depth) {
    type = base_of(type);
  }
  return type;
}

SmallVector<const DIDerivedType*> members_of(const DIType* type) {
  SmallVector<const DIDerivedType*> members;
  for (const DINode* node : cast<DICompositeType>(type)->getElements()) {
    const auto* member = dyn_cast_or_null<DIDerivedType>(node);
    if (has_tag(member, {dwarf::DW_TAG_member, dwarf::DW_TAG_inheritance}) &&
        !member->isStaticMember()) {
      members.push_back(member);
    }
  }
  return members;
}

/// The record of one type of the debug information, and those that its pointers lead to.
class DeclaredRecords {
 public:
  DeclaredRecords(const DIType* element, LLVMContext& context) : context_(context) {
    target(element);
    while (all.size() < targets_.size()) {
      all.push_back(record(targets_[all.size()], 0).value_or(SourceRecord()));
    }
    if (all.empty() || all[0].fields.empty()) all.clear();
  }

  std::vector<SourceRecord> all;

 private:
  int target(const DIType* type) {
    type = bare(type, dwarf::DW_TAG_array_type);
    const auto place = static_cast<size_t>(find(targets_, type) - targets_.begin());
    if (type == nullptr || place == kMaxRecords) return -1;
    if (place == targets_.size()) targets_.push_back(type);
    return static_cast<int>(place);
  }

  std::optional<SourceRecord> number(const DIType* type) const {
    const auto* basic = dyn_cast<DIBasicType>(type);
    const unsigned encoding = basic != nullptr ? basic->getEncoding() : 0;
    const uint64_t count = encoding == dwarf::DW_ATE_complex_float ? 2 : 1;
    const uint64_t width = type->getSizeInBits() / count;
    const bool is_float = count == 2 || encoding == dwarf::DW_ATE_float;
    if (!isPowerOf2_64(width) || width > 64 || width < (is_float ? 32 : 8)) return std::nullopt;
    const bool is_boolean = encoding == dwarf::DW_ATE_boolean && width == 8;
    Type* own = !is_float     ? Type::getIntNTy(context_, is_boolean ? 1 : width)
                : width == 32 ? Type::getFloatTy(context_)
                              : Type::getDoubleTy(context_);
    return SourceRecord{count * width / 8, {{0, own, count}}};
  }

  /// Nothing for what has no fields of one meaning, such as a union.
  std::optional<SourceRecord> record(const DIType* type, int depth) {
    type = bare(type);
    if (type == nullptr || depth > kMaxTypeDepth || ++work_ > kMaxTypesSeen ||
        type->isForwardDecl()) {
      return std::nullopt;
    }
    if (is_pointer(type)) return single(PointerType::get(context_, 0), target(base_of(type)));
    if (has_tag(type, {dwarf::DW_TAG_base_type, dwarf::DW_TAG_enumeration_type}))
      return number(type);
    SourceRecord whole{type->getSizeInBits() / 8};
    if (has_tag(type, {dwarf::DW_TAG_array_type})) {
      const std::optional<SourceRecord> element = record(base_of(type), depth + 1);
      const bool fits =
          element && element->size > 0 && append(whole, *element, 0, whole.size / element->size);
      return fits ? std::optional(whole) : std::nullopt;
    }
    if (!is_struct(type)) return std::nullopt;
    for (const DIDerivedType* member : members_of(type)) {
      if (member->isBitField() || member->isVirtual()) return std::nullopt;
      const std::optional<SourceRecord> part = record(base_of(member), depth + 1);
      const uint64_t offset = member->getOffsetInBits() / 8;
      if (!part || offset + part->size > whole.size || !append(whole, *part, offset))
        return std::nullopt;
    }
    return whole;
  }

  LLVMContext& context_;
  std::vector<const DIType*> targets_;
  size_t work_ = 0;
};

/// A small struct is passed as its fields.
void add_pointers(const DIType* type, std::vector<const DIType*>& found, int depth) {
  type = bare(type);
  if (is_pointer(type)) found.push_back(base_of(type));
  if (!is_struct(type) || depth == kMaxTypeDepth) return;
  for (const DIDerivedType* member : members_of(type))
    add_pointers(base_of(member), found, depth + 1);
}

/// What each of these pointers among the parameters points to; empty if they cannot be told apart.
std::vector<const DIType*> declared_targets(const Function& function,
                                            ArrayRef<Argument*> pointers) {
  const DISubprogram* program = function.getSubprogram();
  if (program == nullptr || program->getType() == nullptr) return {};
  const auto declared = program->getType()->getTypeArray();
  std::vector<const DIType*> found;
  const auto next_has = [&](Attribute::AttrKind kind) {
    return found.size() < pointers.size() && pointers[found.size()]->hasAttribute(kind);
  };
  if (declared.size() > 0 && next_has(Attribute::StructRet)) found.push_back(declared[0]);
  for (unsigned i = 1; i < declared.size(); ++i) {
    const DIType* type = bare(declared[i]);
    if (is_struct(type) &&
        (type->getSizeInBits() > 8 * kMaxInRegisters || type->isTypePassByReference())) {
      found.push_back(type);
      continue;
    }
    const size_t before = found.size();
    const bool is_copied = next_has(Attribute::ByVal);
    add_pointers(type, found, 0);
    if (is_copied && found.size() > before) return {};
  }
  return found.size() == pointers.size() ? found : std::vector<const DIType*>();
}

/// The one type by which code that is not yet optimised steps or accesses a pointer, if any.
Type* used_type(const Argument& pointer) {
  SmallPtrSet<Type*, 2> types;
  for (const User* user : pointer.users()) {
    if (const auto* step = dyn_cast<GetElementPtrInst>(user)) {
      types.insert(step->getSourceElementType());
    } else if (getLoadStorePointerOperand(user) == &pointer) {
      types.insert(isa<LoadInst>(user) ? user->getType() : user->getOperand(0)->getType());
    }
  }
  return types.size() == 1 ? *types.begin() : nullptr;
}

std::vector<SourceRecord> records_of(TypedPointer typed, const DataLayout& layout) {
  if (typed.element == nullptr) return {};
  while (typed.element->isArrayTy()) typed.element = typed.element->getArrayElementType();
  std::vector<SourceRecord> records;
  while (records.size() < typed.levels) {
    records.push_back(single(PointerType::get(typed.element->getContext(), 0), records.size() + 1));
  }
  records.push_back(record_of(typed.element, layout));
  if (records[0].fields.empty()) records.clear();
  return records;
}

/// The scalar type in the tag of an access; empty for one that may touch any type.
StringRef tagged_type(const Instruction& access) {
  const MDNode* tag = access.getMetadata(LLVMContext::MD_tbaa);
  if (tag == nullptr || !isa<LoadInst, StoreInst>(access) || tag->getNumOperands() < 3) return "";
  // Types below one another may alias, so the one just below `char` counts.
  StringRef name;
  const auto* type = dyn_cast<MDNode>(tag->getOperand(1));
  for (; type != nullptr && type->getNumOperands() > 1;
       type = dyn_cast<MDNode>(type->getOperand(1))) {
    const auto* own = dyn_cast<MDString>(type->getOperand(0));
    if (own == nullptr) break;
    if (own->getString() == "omnipotent char") return name;
    name = own->getString();
  }
  return "";
}

}  // namespace

uint64_t SourceRecord::cell_size() const {
  uint64_t filled = 0;
  for (const SourceField& field : fields) {
    if (size_of(field.type) != size_of(fields[0].type)) return 0;
    filled += field.count * size_of(field.type);
  }
  return filled == size && filled != 0 ? size_of(fields[0].type) : 0;
}

Type* SourceRecord::cell() const {
  if (cell_size() == 0) return nullptr;
  Type* first = fields[0].type;
  const bool is_plain = fields.size() == 1 && first->isFloatingPointTy();
  return is_plain ? first : Type::getIntNTy(first->getContext(), 8 * cell_size());
}

// LLVM's types show neither padding nor bit fields, so a struct counts only if it has no bytes
// among wider fields.
SourceRecord record_of(Type* type, const DataLayout& layout) {
  if (is_scalar(type)) return single(type);
  if (!type->isSized() || type->isScalableTy()) return {};
  SourceRecord whole{layout.getTypeAllocSize(type)};
  auto* fields = dyn_cast<StructType>(type);
  if (fields == nullptr) {
    if (!isa<ArrayType, VectorType>(type)) return {};
    const SourceRecord element = record_of(type->getContainedType(0), layout);
    return element.size > 0 && append(whole, element, 0, whole.size / element.size)
               ? whole
               : SourceRecord();
  }
  if (whole.size > kMaxStructBytes) return {};
  if (fields->hasName() && fields->getName().starts_with("union.")) return {};
  for (unsigned i = 0; i < fields->getNumElements(); ++i) {
    const SourceRecord part = record_of(fields->getElementType(i), layout);
    if (part.size == 0 || !append(whole, part, layout.getStructLayout(fields)->getElementOffset(i)))
      return {};
  }
  const auto may_be_padding = [&](const SourceField& field) {
    return whole.cell_size() != 1 && field.count > 1 && size_of(field.type) == 1;
  };
  return any_of(whole.fields, may_be_padding) ? SourceRecord() : whole;
}

bool holds_booleans(const GlobalVariable& variable) {
  SmallVector<DIGlobalVariableExpression*> described;
  variable.getDebugInfo(described);
  if (described.size() != 1) return false;
  const DeclaredRecords records(described[0]->getVariable()->getType(), variable.getContext());
  return !records.all.empty() && records.all[0].fields.size() == 1 &&
         records.all[0].fields[0].type->isIntegerTy(1);
}

void read_parameters(IrKernel& kernel) {
  Function& function = *kernel.function;
  if (kernel.is_from_c) kernel.run_passes("function(mem2reg)");
  SmallVector<Argument*> pointers;
  for (Argument& argument : function.args()) {
    if (argument.getType()->isPointerTy()) pointers.push_back(&argument);
  }
  const std::vector<const DIType*> declared = declared_targets(function, pointers);
  kernel.parameters.resize(function.arg_size());
  for (const auto& [place, argument] : enumerate(pointers)) {
    SourceParameter& parameter = kernel.parameters[argument->getArgNo()];
    parameter.is_restricted = argument->hasNoAliasAttr() || argument->hasByValAttr();
    TypedPointer typed = kernel.typed_pointers[{function.getName().str(), argument->getArgNo()}];
    // A `void *` is an `i8*` too.
    if (!kernel.is_from_memrefs && typed.levels == 0 && typed.element != nullptr &&
        typed.element->isIntegerTy(8))
      typed = {};
    if (!declared.empty() && bare(declared[place]) != nullptr) {
      parameter.pointee = DeclaredRecords(declared[place], function.getContext()).all;
    } else {
      if (kernel.is_from_c) typed = {used_type(*argument)};
      parameter.pointee = records_of(typed, kernel.layout());
    }
  }
}

void find_access_types(IrKernel& kernel) {
  std::map<const Value*, std::set<StringRef>> types;
  for (const Instruction& instruction : instructions(*kernel.function)) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    // A pointer that is stored may be used in any way once it is loaded again.
    for (const Value* operand : instruction.operand_values()) {
      if (!operand->getType()->isPointerTy()) continue;
      const auto* store = dyn_cast<StoreInst>(&instruction);
      const bool escapes = store != nullptr && operand == store->getValueOperand();
      SmallVector<const Value*> arrays;
      getUnderlyingObjects(operand, arrays, nullptr, 0);
      for (const Value* array : arrays)
        types[array].insert(escapes ? "" : tagged_type(instruction));
    }
  }
  // Only the pointers that can be followed to their source are sure not to come from an argument.
  for (const auto& [array, used] : types) {
    if (!isa<Argument, Constant, AllocaInst, LoadInst>(array)) return;
  }
  for (const Argument& argument : kernel.function->args()) {
    const std::set<StringRef>& used = types[&argument];
    if (used.size() == 1) kernel.parameters[argument.getArgNo()].access_type = *used.begin();
  }
}

}  // namespace graft::importer
