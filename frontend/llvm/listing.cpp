// The kernel as the nodes of a graph, in JSON. frontend/import.h describes the format.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/KnownBits.h>

#include "frontend/llvm/elements.h"

namespace graft::importer {
namespace {

constexpr int kMaxIndexDepth = 6;
constexpr const char* kByElements = "graft.by_elements";  // metadata of an address

/// An offset in bytes, as a number plus multiples of integers.
struct ByteOffset {
  uint64_t fixed = 0;
  SmallVector<std::pair<Value*, uint64_t>> terms;

  /// Looks into the index until its stride is a whole number of elements, if it is in bytes.
  void add(Value* index, uint64_t stride, uint64_t element, int depth = 0) {
    using namespace PatternMatch;
    Value* a = nullptr;
    Value* b = nullptr;
    uint64_t by = 0;
    const bool looks = element != 0 && stride % element != 0 && index->getType()->isIntegerTy(64) &&
                       depth < kMaxIndexDepth;
    if (const auto* number = dyn_cast<ConstantInt>(index)) {
      fixed += static_cast<uint64_t>(number->getSExtValue()) * stride;
    } else if (looks && match(index, m_Shl(m_Value(a), m_ConstantInt(by)))) {
      add(a, stride << (by % 64), element, depth + 1);
    } else if (looks && match(index, m_Mul(m_Value(a), m_ConstantInt(by)))) {
      add(a, stride * by, element, depth + 1);
    } else if (looks && (match(index, m_Add(m_Value(a), m_Value(b))) ||
                         match(index, m_Sub(m_Value(a), m_Value(b))))) {
      add(a, stride, element, depth + 1);
      add(b, isa<AddOperator>(index) ? stride : -stride, element, depth + 1);
    } else if (stride != 0) {
      terms.emplace_back(index, stride);
    }
  }
};

ByteOffset offset_of(const GetElementPtrInst& address, uint64_t element) {
  const DataLayout& layout = address.getDataLayout();
  ByteOffset offset;
  for (auto level = gep_type_begin(address); level != gep_type_end(address); ++level) {
    if (StructType* fields = level.getStructTypeOrNull()) {
      offset.fixed += layout.getStructLayout(fields)->getElementOffset(
          cast<ConstantInt>(level.getOperand())->getZExtValue());
    } else {
      offset.add(level.getOperand(), level.getSequentialElementStride(layout), element);
    }
  }
  return offset;
}

/// Gives an address one index, which counts elements of this size if it can, and otherwise bytes.
void flatten_address(GetElementPtrInst* address, uint64_t element) {
  const auto zero_bits = [&](const std::pair<Value*, uint64_t>& term) {
    return computeKnownBits(term.first, address->getDataLayout()).countMinTrailingZeros() +
           countr_zero(term.second);
  };
  ByteOffset offset = offset_of(*address, element);
  const bool in_elements =
      element != 0 && offset.fixed % element == 0 &&
      all_of(offset.terms, [&](const auto& term) { return zero_bits(term) >= Log2_64(element); });
  if (!in_elements) offset = offset_of(*address, 0);
  if (offset.fixed == 0 && offset.terms.empty())
    return replace(address, address->getPointerOperand());
  const auto unit = static_cast<int64_t>(in_elements ? element : 1);
  Inserter in(address);
  Value* sum = in.getInt64(0);
  for (auto [index, stride] : offset.terms) {
    if (offset.fixed == 0 && offset.terms.size() == 1 && static_cast<int64_t>(stride) == unit) {
      sum = index;  // an index is signed at any width
      break;
    }
    const unsigned missing =
        std::max(countr_zero(static_cast<uint64_t>(unit)) - countr_zero(stride), 0);
    index = in.CreateAShr(in.CreateSExt(index, in.getInt64Ty()), missing);
    const auto factor = static_cast<uint64_t>(static_cast<int64_t>(stride << missing) / unit);
    sum = factor == UINT64_MAX
              ? in.CreateSub(sum, index)
              : in.CreateAdd(sum, isPowerOf2_64(factor) ? in.CreateShl(index, Log2_64(factor))
                                                        : in.CreateMul(index, in.getInt64(factor)));
  }
  if (offset.fixed != 0)
    sum = in.CreateAdd(sum, in.getInt64(static_cast<int64_t>(offset.fixed) / unit));
  Instruction* flat = in.Insert(
      GetElementPtrInst::Create(in.getIntNTy(8 * unit), address->getPointerOperand(), sum));
  if (in_elements) flat->setMetadata(kByElements, MDNode::get(in.getContext(), {}));
  replace(address, flat);
}

/// Each block after those that dominate it, and the first of two successors first.
std::vector<const BasicBlock*> block_order(const Function& function) {
  std::vector<const BasicBlock*> order;
  SmallPtrSet<const BasicBlock*, 32> seen = {&function.front()};
  std::vector<std::pair<const BasicBlock*, unsigned>> stack = {{&function.front(), 0}};
  while (!stack.empty()) {
    const auto [block, done] = stack.back();
    const unsigned left = block->getTerminator()->getNumSuccessors() - done;
    ++stack.back().second;
    if (left == 0) {
      order.push_back(block);
      stack.pop_back();
    } else if (const BasicBlock* next = block->getTerminator()->getSuccessor(left - 1);
               seen.insert(next).second) {
      stack.emplace_back(next, 0);
    }
  }
  std::reverse(order.begin(), order.end());
  return order;
}

class ListingWriter {
 public:
  explicit ListingWriter(IrKernel& kernel) : kernel_(kernel) {}

  json::Object run() {
    count_in_elements();
    const DISubprogram* place = kernel_.function->getSubprogram();
    line_ = place != nullptr ? place->getLine() : 0;
    for (const BasicBlock* block : block_order(*kernel_.function)) write_block(*block);
    for (const auto& [node, place_in_it, block] : labels_) {
      (*nodes_[node].getAsArray())[place_in_it] = values_.lookup(block);
    }
    json::Array promises;
    const LoopInfo loops{DominatorTree(*kernel_.function)};
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      if (loop->isInnermost() && loop->isAnnotatedParallel())
        promises.push_back(values_.lookup(loop->getHeader()->getTerminator()));
    }
    json::Array arguments;
    for (const Argument& argument : kernel_.function->args())
      arguments.push_back(describe(argument));
    return json::Object{{"file", json::fixUTF8(kernel_.file)},
                        {"result", text_of(kernel_.function->getReturnType())},
                        {"arguments", std::move(arguments)},
                        {"arrays", std::move(arrays_)},
                        {"ivdep", std::move(promises)},
                        {"nodes", std::move(nodes_)}};
  }

 private:
  static constexpr size_t kFirstOperand = 3;

  void count_in_elements() {
    ElementFinder finder(kernel_);
    std::vector<const Value*> arrays;
    for (const GlobalVariable& variable : kernel_.module->globals()) {
      if (variable.hasInitializer()) arrays.push_back(&variable);
    }
    append_range(arrays, kernel_.all_instructions<AllocaInst>());
    // An array that ends in part of an element is held as bytes.
    for (const Value* array : arrays) {
      Elements& elements = finder.behind(array);
      elements.is_mixed |=
          elements.stride() != 0 && array_size(kernel_, array) % elements.stride() != 0;
    }
    for (const Value* array : arrays) {
      elements_[array] = finder.behind(array).is_mixed ? nullptr : finder.behind(array).type;
    }
    std::vector<std::pair<GetElementPtrInst*, uint64_t>> addresses;
    for (GetElementPtrInst* address : kernel_.all_instructions<GetElementPtrInst>()) {
      addresses.emplace_back(address, finder.behind(address).stride());
    }
    for (const auto& [address, element] : addresses) flatten_address(address, element);
    kernel_.run_passes("function(dce)");
  }

  json::Object describe(const Argument& argument) const {
    const SourceParameter& parameter = kernel_.parameters[argument.getArgNo()];
    json::Array records;
    for (const SourceRecord& record : parameter.pointee) {
      json::Array fields;
      for (const SourceField& field : record.fields) {
        fields.push_back(json::Array{field.offset, text_of(field.type), field.count, field.target});
      }
      records.push_back(json::Object{{"size", record.size}, {"fields", std::move(fields)}});
    }
    return json::Object{{"type", text_of(argument.getType())},
                        {"records", std::move(records)},
                        {"is_used", !argument.use_empty()},
                        {"is_restricted", parameter.is_restricted},
                        {"access_type", json::fixUTF8(parameter.access_type)}};
  }

  static json::Value keyword(StringRef word) { return json::Array{"keyword", json::fixUTF8(word)}; }

  size_t add(StringRef op, const Type* type, json::Array operands = {}) {
    json::Array node{op.str(), type != nullptr ? text_of(type) : "", line_};
    for (json::Value& operand : operands) node.push_back(std::move(operand));
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  /// Adds a part of an address, unless the block has it already.
  size_t share(StringRef op, const Type* type, json::Array operands) {
    const std::string key =
        formatv("{0} {1} {2}", op, text_of(type), json::Value(json::Array(operands)));
    const auto [entry, added] = shared_.try_emplace(key, nodes_.size());
    return added ? add(op, type, std::move(operands)) : entry->second;
  }

  /// Such an address is made where it is used, which costs less than carrying it there.
  static bool is_fixed_address(const Value* value) {
    const auto* address = dyn_cast<GetElementPtrInst>(value);
    return address != nullptr &&
           all_of(address->operand_values(), IsaPred<Constant, Argument, AllocaInst>);
  }

  json::Value operand(const Value* value) {
    const std::string type = text_of(value->getType());
    if (const auto* argument = dyn_cast<Argument>(value))
      return json::Array{"argument", argument->getArgNo()};
    if (value->getType()->isPointerTy() && isa<ConstantData>(value)) return json::Array{"null"};
    if (isa<UndefValue>(value)) return json::Array{"number", type, 0};
    if (const auto* number = dyn_cast<ConstantInt>(value))
      return json::Array{"number", type, number->getSExtValue()};
    if (const auto* number = dyn_cast<ConstantFP>(value)) {
      return json::Array{"number", type, number->getValue().bitcastToAPInt().getSExtValue()};
    }
    if (isa<GlobalVariable, AllocaInst>(value)) {
      if (values_.try_emplace(value, arrays_.size()).second) {
        arrays_.push_back(describe_array(kernel_, value, elements_.lookup(value)));
      }
      return json::Array{"array", values_.lookup(value)};
    }
    if (isa<Constant>(value)) {
      kernel_.refuse(now_, isa<Function>(value)
                               ? "graft cannot take the address of a function"
                               : "graft cannot compile an address that is a number");
    }
    if (is_fixed_address(value)) return write(*cast<Instruction>(value));
    assert(values_.contains(value));
    return values_.lookup(value);
  }

  json::Array operands(iterator_range<const Use*> uses) {
    json::Array all;
    for (const Use& use : uses) all.push_back(operand(use));
    return all;
  }

  size_t write_call(const CallInst& call) {
    const Function* callee = call.getCalledFunction();
    if (callee != nullptr && callee->hasFnAttribute(kOpAttribute)) {
      return add(callee->getFnAttribute(kOpAttribute).getValueAsString(), call.getType(),
                 operands(call.args()));
    }
    json::Array given = operands(call.args());
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call)) {
      // These say whether a zero, or the least number, may give anything.
      const Intrinsic::ID id = intrinsic->getIntrinsicID();
      if (id == Intrinsic::abs || id == Intrinsic::ctlz || id == Intrinsic::cttz) given.pop_back();
      std::string name = Intrinsic::getBaseName(id).drop_front(5).str();
      if (kernel_.math_functions.contains(name)) return add(name, call.getType(), std::move(given));
      std::replace(name.begin(), name.end(), '.', '_');
      return add("llvm_" + name, call.getType(), std::move(given));
    }
    Type* type = call.getType();
    const uint64_t bits = type->isVoidTy() ? 0 : kernel_.layout().getTypeStoreSizeInBits(type);
    given.push_back(keyword(plain_name(call.getCalledOperand()->getName())));
    given.push_back(json::Array{"number", "i64", bits});
    const size_t whole = add("call", is_scalar(type) ? type : nullptr, std::move(given));
    if (!is_scalar(type)) return whole;
    return add("piece", type, json::Array{whole, json::Array{"number", "i64", 0}});
  }

  size_t write(const Instruction& instruction) {
    const Type* type = instruction.getType();
    if (const auto* call = dyn_cast<CallInst>(&instruction)) return write_call(*call);
    if (isa<LoadInst>(instruction)) return add("load", type, operands(instruction.operands()));
    if (isa<StoreInst>(instruction)) {
      return add("store", Type::getInt1Ty(type->getContext()), operands(instruction.operands()));
    }
    std::string op = std::string("llvm_") + instruction.getOpcodeName();
    if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(
            instruction)) {
      return add(op, nullptr);  // which graft refuses, as it has no such op
    }
    json::Array given = operands(instruction.operands());
    if (const auto* test = dyn_cast<CmpInst>(&instruction)) {
      given.push_back(keyword(CmpInst::getPredicateName(test->getPredicate())));
    } else if (isa<GetElementPtrInst>(instruction)) {
      op = instruction.hasMetadata(kByElements) ? "gep" : "gep_typed";
      if (op != "gep") given.push_back(keyword("i8"));
    } else if (op == "llvm_frem") {
      op = "fmod";
    } else if (op == "llvm_or" && cast<PossiblyDisjointInst>(instruction).isDisjoint() &&
               feeds_address(instruction)) {
      op = "llvm_add";
    }
    return share(op, type, std::move(given));
  }

  /// graft's analyses of addresses see through a sum, but not through an `or`.
  static bool feeds_address(const Instruction& instruction) {
    return any_of(instruction.users(), [](const User* user) {
      return isa<GetElementPtrInst>(user) ||
             (isa<CastInst>(user) && feeds_address(*cast<Instruction>(user)));
    });
  }

  void move_to(const Instruction& instruction) {
    now_ = &instruction;
    if (const unsigned line = kernel_.line_of(instruction); line != 0) line_ = line;
  }

  void write_block(const BasicBlock& block) {
    shared_.clear();
    move_to(*block.getFirstNonPHIIt());
    values_[&block] = add("block", nullptr);
    for (const Instruction& instruction : block) {
      if (isa<PHINode>(instruction)) {
        values_[&instruction] = add("block_argument", instruction.getType());
      } else if (!isa<AllocaInst, BranchInst, ReturnInst>(instruction) &&
                 !is_fixed_address(&instruction)) {
        move_to(instruction);
        const size_t node = write(instruction);
        values_[&instruction] = node;
      }
    }
    move_to(block.back());
    const auto* branch = dyn_cast<BranchInst>(now_);
    if (branch == nullptr) return void(add("return", nullptr, operands(now_->operands())));
    json::Array given;
    if (branch->isConditional()) given.push_back(operand(branch->getCondition()));
    std::vector<std::pair<size_t, const BasicBlock*>> targets;
    for (const BasicBlock* next : successors(&block)) {
      targets.emplace_back(kFirstOperand + given.size(), next);
      given.push_back(nullptr);
      for (const PHINode& phi : next->phis())
        given.push_back(operand(phi.getIncomingValueForBlock(&block)));
    }
    const size_t node = add(branch->isConditional() ? "cond_br" : "br", nullptr, std::move(given));
    values_[branch] = node;
    for (const auto& [place, next] : targets) labels_.emplace_back(node, place, next);
  }

  IrKernel& kernel_;
  const Instruction* now_ = nullptr;
  unsigned line_ = 0;
  json::Array nodes_;
  json::Array arrays_;
  DenseMap<const Value*, Type*> elements_;  // of the arrays; null for bytes
  DenseMap<const Value*, size_t> values_;   // places among the nodes, or among the arrays
  std::map<std::string, size_t> shared_;
  std::vector<std::tuple<size_t, size_t, const BasicBlock*>> labels_;  // that branches still lack
};

}  // namespace

json::Object write_listing(IrKernel& kernel) {
  complete_pointees(kernel);
  return ListingWriter(kernel).run();
}

}  // namespace graft::importer
