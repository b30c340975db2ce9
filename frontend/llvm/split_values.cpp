// Vectors, structs, arrays and wide integers as values. Each is held as its numbers and pointers,
// so an op on a vector becomes one op for each lane, and putting a struct together costs nothing.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/CFG.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

constexpr size_t kMaxPieces = 256;

struct PieceType {
  uint64_t offset;  // in memory
  Type* type;
};

uint64_t member_count(const Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
}

class ValueSplitter {
 public:
  explicit ValueSplitter(IrKernel& kernel) : kernel_(kernel) {}

  void run() {
    split_parameters();
    std::vector<Instruction*> split;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(kernel_.function)) {
      for (Instruction& instruction : *block) {
        if (is_compound(&instruction) || any_of(instruction.operand_values(), is_compound)) {
          split.push_back(&instruction);
        }
      }
    }
    for (Instruction* instruction : split) {
      now_ = instruction;
      Pieces result = translate();
      if (is_compound(now_)) {
        assert(result.size() == piece_types(now_->getType()).size());
        pieces_[now_] = std::move(result);
      } else if (!now_->getType()->isVoidTy()) {
        now_->replaceAllUsesWith(result.front());
      }
    }
    for (Instruction* instruction : split) {
      now_ = instruction;
      if (const auto* phi = dyn_cast<PHINode>(now_)) connect(phi);
    }
    for (Instruction* instruction : split) instruction->dropAllReferences();
    for (Instruction* instruction : split) instruction->eraseFromParent();
  }

 private:
  static bool is_compound(const Value* value) {
    const Type* type = value->getType();
    return !is_scalar(type) && !type->isVoidTy() && !type->isLabelTy() && !type->isMetadataTy();
  }

  bool append_pieces(Type* type, uint64_t offset, SmallVector<PieceType>& all) const {
    const DataLayout& layout = kernel_.layout();
    if (is_scalar(type)) {
      all.push_back({offset, type});
    } else if (is_wide(type) && type->getIntegerBitWidth() <= kMaxIntegerBits) {
      for (unsigned bit = 0; bit < type->getIntegerBitWidth(); bit += 64) {
        const unsigned width = std::min(64U, type->getIntegerBitWidth() - bit);
        all.push_back({offset + bit / 8, Type::getIntNTy(type->getContext(), width)});
      }
    } else if (isa<StructType, ArrayType, FixedVectorType>(type) &&
               member_count(type) <= kMaxPieces) {
      for (unsigned i = 0; i < member_count(type); ++i) {
        Type* member = GetElementPtrInst::getTypeAtIndex(type, i);
        auto* fields = dyn_cast<StructType>(type);
        const uint64_t start = fields != nullptr
                                   ? layout.getStructLayout(fields)->getElementOffset(i)
                                   : i * layout.getTypeAllocSize(member);
        if (type->isVectorTy() && !is_scalar(member)) return false;
        if (!append_pieces(member, offset + start, all)) return false;
      }
    } else {
      return false;
    }
    return all.size() <= kMaxPieces;
  }

  SmallVector<PieceType> piece_types(Type* type) const {
    SmallVector<PieceType> all;
    if (!append_pieces(type, 0, all)) {
      kernel_.refuse(now_, "graft cannot compute with " + text_of(type) +
                               ": it has integers, float and double, and up to 256 in one value");
    }
    return all;
  }

  Pieces pieces(Value* value) {
    if (!is_compound(value)) return {value};
    piece_types(value->getType());
    auto* constant = dyn_cast<Constant>(value);
    Pieces all;
    if (constant == nullptr) {
      all = pieces_.at(value);
    } else if (isa<ConstantExpr>(constant)) {
      kernel_.refuse(now_, "graft cannot compute this constant");
    } else if (is_wide(value->getType())) {
      const APInt bits = isa<ConstantInt>(constant)
                             ? constant->getUniqueInteger()
                             : APInt(value->getType()->getIntegerBitWidth(), 0);
      for (const auto& [offset, type] : piece_types(value->getType())) {
        all.push_back(
            ConstantInt::get(type, bits.extractBits(type->getIntegerBitWidth(), 8 * offset)));
      }
    } else {
      for (unsigned i = 0; i < member_count(value->getType()); ++i) {
        all.append(pieces(constant->getAggregateElement(i)));
      }
    }
    return all;
  }

  /// A vector, which is how clang passes a struct of two floats, is one argument for each lane.
  void split_parameters() {
    Function* old = kernel_.function;
    Type* result = old->getReturnType();
    if (!result->isVoidTy() && !is_scalar(result)) {
      kernel_.refuse(nullptr, plain_name(old->getName()) + " returns " + text_of(result) +
                                  ", but graft passes only numbers and pointers");
    }
    SmallVector<Type*> types;
    std::vector<SourceParameter> parameters;
    for (const Argument& argument : old->args()) {
      for (const PieceType& piece : piece_types(argument.getType())) {
        types.push_back(piece.type);
        parameters.push_back(kernel_.parameters[argument.getArgNo()]);
      }
    }
    kernel_.parameters = std::move(parameters);
    Function* flat = kernel_.function = Function::Create(
        FunctionType::get(result, types, false), old->getLinkage(), "", kernel_.module.get());
    flat->takeName(old);
    flat->setSubprogram(old->getSubprogram());
    old->setSubprogram(nullptr);
    flat->splice(flat->begin(), old);
    Argument* next = flat->arg_begin();
    for (Argument& argument : old->args()) {
      Pieces& own = pieces_[&argument];
      while (own.size() < piece_types(argument.getType()).size()) own.push_back(next++);
      if (!is_compound(&argument)) argument.replaceAllUsesWith(own[0]);
    }
  }

  void connect(const PHINode* phi) {
    for (const Use& incoming : phi->incoming_values()) {
      for (const auto& [own, passed] : zip_equal(pieces_.at(phi), pieces(incoming))) {
        cast<PHINode>(own)->setIncomingValue(incoming.getOperandNo(), passed);
      }
    }
  }

  /// Where a member's pieces start among those of the whole.
  size_t first_piece(Type* type, ArrayRef<unsigned> indices) const {
    size_t first = 0;
    for (const unsigned index : indices) {
      for (unsigned i = 0; i < index; ++i) {
        first += piece_types(GetElementPtrInst::getTypeAtIndex(type, i)).size();
      }
      type = GetElementPtrInst::getTypeAtIndex(type, index);
    }
    return first;
  }

  /// The lanes of a vector have no padding between them.
  SmallVector<PieceType> accessed_pieces(Type* type) const {
    const SmallVector<PieceType> all = piece_types(type);
    if (type->isVectorTy() && !type->isPtrOrPtrVectorTy() &&
        type->getScalarSizeInBits() != 8 * size_of(all[0].type)) {
      kernel_.refuse(now_, "graft cannot keep " + text_of(type) + " in memory");
    }
    return all;
  }

  /// The same bits, cut into the pieces of another type.
  Pieces repacked(Inserter& in, const Pieces& given) const {
    Pieces all;
    const auto* from = given.begin();
    unsigned taken = 0;  // bits of that piece
    for (const auto& [offset, type] : piece_types(now_->getType())) {
      Pieces parts;
      for (unsigned left = type->getScalarSizeInBits(); left > 0;) {
        const unsigned width = (*from)->getType()->getScalarSizeInBits();
        const unsigned count = std::min(left, width - taken);
        const bool is_whole = count == type->getScalarSizeInBits();
        parts.push_back(in.bits_of(*from, taken, is_whole ? type : in.getIntNTy(count)));
        left -= count;
        taken = (taken + count) % width;
        from += taken == 0 ? 1 : 0;
      }
      all.push_back(in.CreateBitCast(in.joined(parts), type));
    }
    return all;
  }

  /// From the first lane to the last, after any start value.
  static Value* reduced(Inserter& in, Intrinsic::ID kind, ArrayRef<Pieces> operands) {
    const unsigned op = getArithmeticReductionInstruction(kind);
    Value* result = nullptr;
    for (const Pieces& operand : operands) {
      for (Value* lane : operand) {
        result = result == nullptr ? lane
                 : Instruction::isBinaryOp(op)
                     ? in.CreateBinOp(static_cast<Instruction::BinaryOps>(op), result, lane)
                     : in.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(kind), result, lane);
      }
    }
    return result;
  }

  /// The instruction once for each piece of its result. An operand of one piece serves all.
  Pieces for_each_lane(Inserter& in, ArrayRef<Pieces> operands) const {
    Pieces all;
    for (const auto& [offset, type] : piece_types(now_->getType())) {
      SmallVector<Value*> own;
      for (const Pieces& operand : operands)
        own.push_back(operand[operand.size() == 1 ? 0 : all.size()]);
      if (const auto* call = dyn_cast<IntrinsicInst>(now_)) {
        all.push_back(in.CreateIntrinsic(type, call->getIntrinsicID(), own));
        continue;
      }
      Instruction* copy = now_->clone();
      copy->mutateType(type);
      for (unsigned i = 0; i < own.size(); ++i) copy->setOperand(i, own[i]);
      all.push_back(in.Insert(copy));
    }
    return all;
  }

  Pieces translate_call(Inserter& in, CallInst* call, ArrayRef<Pieces> operands) const {
    const StringRef name = call->getCalledOperand()->getName();
    if (const auto* checked = dyn_cast<WithOverflowInst>(call);
        checked && operands[0].size() == 1) {
      const SmallVector<Value*> both = {operands[0][0], operands[1][0]};
      return {in.CreateBinOp(checked->getBinaryOp(), both[0], both[1]),
              in.op(("llvm_" + name.substr(5, 4) + "_overflows").str(), in.getInt1Ty(), both)};
    }
    if (name.starts_with("llvm.vector.reduce."))
      return {reduced(in, call->getIntrinsicID(), operands)};
    if (isa<IntrinsicInst>(call)) {
      const bool has_lanes =
          call->getType()->isVectorTy() && isTriviallyVectorizable(call->getIntrinsicID());
      return has_lanes ? for_each_lane(in, operands) : Pieces();
    }
    // An op with several results. The listing takes them out of the call one by one.
    if (any_of(call->args(), is_compound)) return {};
    Value* whole = in.Insert(call->clone());
    Pieces all;
    for (const auto& [offset, type] : piece_types(call->getType())) {
      all.push_back(in.op("piece", type, {whole, in.getInt64(8 * offset)}));
    }
    return all;
  }

  Pieces translate() {
    Inserter in(now_);
    Pieces all;
    if (const auto* phi = dyn_cast<PHINode>(now_)) {
      // Until it is connected, the folder must not conclude anything of its values.
      for (const auto& [offset, type] : piece_types(now_->getType())) {
        Value* unknown = Inserter(&kernel_.function->front().front()).op("unknown", type, {});
        PHINode* own = in.CreatePHI(type, phi->getNumIncomingValues());
        for (BasicBlock* before : phi->blocks()) own->addIncoming(unknown, before);
        all.push_back(own);
      }
      return all;
    }
    auto* call = dyn_cast<CallInst>(now_);
    SmallVector<Pieces> operands;
    for (Value* operand : call != nullptr ? call->args() : now_->operands()) {
      operands.push_back(pieces(operand));
    }
    // If the index is this lane, then `yes`.
    const auto choose = [&](size_t lane, Value* yes, Value* no) {
      Value* index = in.CreateZExt(operands.back()[0], in.getInt64Ty());
      return in.CreateSelect(in.CreateICmpEQ(index, in.getInt64(lane)), yes, no);
    };
    switch (now_->getOpcode()) {
      case Instruction::Load:
        for (const auto& [offset, type] : accessed_pieces(now_->getType())) {
          all.push_back(in.CreateLoad(type, in.at_byte(operands[0][0], offset)));
        }
        return all;
      case Instruction::Store:
        for (const auto& [piece, value] :
             zip_equal(accessed_pieces(now_->getOperand(0)->getType()), operands[0])) {
          in.CreateStore(value, in.at_byte(operands[1][0], piece.offset));
        }
        return all;
      case Instruction::ExtractValue:
        return Pieces(ArrayRef(operands[0])
                          .slice(first_piece(now_->getOperand(0)->getType(),
                                             cast<ExtractValueInst>(now_)->getIndices()),
                                 piece_types(now_->getType()).size()));
      case Instruction::InsertValue:
        copy(operands[1],
             operands[0].begin() +
                 first_piece(now_->getType(), cast<InsertValueInst>(now_)->getIndices()));
        return operands[0];
      case Instruction::ExtractElement:
        all = {operands[0][0]};
        for (size_t i = 1; i < operands[0].size(); ++i) all[0] = choose(i, operands[0][i], all[0]);
        return all;
      case Instruction::InsertElement:
        for (Value* lane : operands[0]) all.push_back(choose(all.size(), operands[1][0], lane));
        return all;
      case Instruction::ShuffleVector:
        operands[0].append(operands[1]);
        for (const int lane : cast<ShuffleVectorInst>(now_)->getShuffleMask()) {
          all.push_back(lane < 0 ? Constant::getNullValue(operands[0][0]->getType())
                                 : operands[0][lane]);
        }
        return all;
      case Instruction::BitCast:
        return now_->getType()->isPtrOrPtrVectorTy() ? operands[0] : repacked(in, operands[0]);
      case Instruction::Freeze:
        return operands[0];
      case Instruction::Select:
        return for_each_lane(in, operands);
      case Instruction::Call:
        all = translate_call(in, call, operands);
        break;
      default:
        if (is_compound(now_)) piece_types(now_->getType());
        all = now_->getType()->isVectorTy() ? for_each_lane(in, operands)
                                            : compute_in_words(now_, operands);
    }
    if (!all.empty()) return all;
    const Value* compound =
        is_compound(now_) ? now_ : *find_if(now_->operand_values(), is_compound);
    kernel_.refuse(now_, "graft cannot compile " +
                             (call != nullptr ? plain_name(call->getCalledOperand()->getName())
                                              : now_->getOpcodeName()) +
                             " of " + text_of(compound->getType()));
  }

  IrKernel& kernel_;
  Instruction* now_ = nullptr;
  std::map<const Value*, Pieces> pieces_;
};

}  // namespace

void split_values(IrKernel& kernel) {
  expand_wide_intrinsics(kernel);
  ValueSplitter(kernel).run();
  kernel.run_passes("function(instsimplify,dce)");
}

}  // namespace graft::importer
