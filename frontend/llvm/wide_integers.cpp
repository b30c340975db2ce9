#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

class WordArithmetic {
 public:
  explicit WordArithmetic(Instruction* at) : in_(at), zero_(in_.getInt64(0)) {}

  Pieces extended(Pieces words, bool is_signed, size_t count) {
    words.back() = in_.CreateIntCast(words.back(), in_.getInt64Ty(), is_signed);
    words.resize(count, is_signed ? in_.CreateAShr(words.back(), 63) : zero_);
    return words;
  }

  Pieces truncated(Pieces words, unsigned width) {
    words.resize((width + 63) / 64);
    words.back() = in_.CreateTrunc(words.back(), in_.getIntNTy((width - 1) % 64 + 1));
    return words;
  }

  Pieces binary(Instruction::BinaryOps op, Pieces a, const Pieces& b) {
    if (op == Instruction::Add || op == Instruction::Sub) return sum(op, a, b);
    if (op == Instruction::Mul) return product(a, b);
    if (Instruction::isShift(op)) return shifted(op, a, b[0]);
    if (!Instruction::isBitwiseLogicOp(op)) return {};
    for (size_t i = 0; i < a.size(); ++i) a[i] = in_.CreateBinOp(op, a[i], b[i]);
    return a;
  }

  /// The highest words that differ decide.
  Value* compare(CmpInst::Predicate test, const Pieces& a, const Pieces& b) {
    const auto without_sign = ICmpInst::getUnsignedPredicate(test);
    Value* result = in_.CreateICmp(without_sign, a[0], b[0]);
    for (size_t i = 1; i < a.size(); ++i) {
      Value* own = in_.CreateICmp(i + 1 == a.size() ? test : without_sign, a[i], b[i]);
      result = test == CmpInst::ICMP_EQ ? in_.CreateAnd(result, own)
               : test == CmpInst::ICMP_NE
                   ? in_.CreateOr(result, own)
                   : in_.CreateSelect(in_.CreateICmpEQ(a[i], b[i]), result, own);
    }
    return result;
  }

 private:
  Pieces sum(Instruction::BinaryOps op, Pieces a, const Pieces& b) {
    Value* carry = zero_;
    for (size_t i = 0; i < a.size(); ++i) {
      Value* wraps = in_.getFalse();
      for (Value* term : {b[i], carry}) {
        Value* next = in_.CreateBinOp(op, a[i], term);
        wraps = in_.CreateOr(wraps, in_.CreateICmpULT(op == Instruction::Add ? next : a[i], term));
        a[i] = next;
      }
      carry = in_.CreateZExt(wraps, in_.getInt64Ty());
    }
    return a;
  }

  /// From the products of halves, none of whose sums can wrap.
  Value* high_product(Value* a, Value* b) {
    const auto low = [&](Value* word) { return in_.CreateAnd(word, UINT32_MAX); };
    const auto high = [&](Value* word) { return in_.CreateLShr(word, 32); };
    Value* const a0 = low(a);
    Value* const a1 = high(a);
    Value* const b0 = low(b);
    Value* const b1 = high(b);
    const auto product_plus = [&](Value* x, Value* y, Value* more) {
      return in_.CreateAdd(in_.CreateMul(x, y), more);
    };
    Value* first = product_plus(a1, b0, high(in_.CreateMul(a0, b0)));
    Value* second = product_plus(a0, b1, low(first));
    Value* top = product_plus(a1, b1, high(first));
    return in_.CreateAdd(top, high(second));
  }

  Pieces product(const Pieces& a, const Pieces& b) {
    Pieces total(a.size(), zero_);
    for (size_t i = 0; i < a.size(); ++i) {
      for (size_t j = 0; i + j < a.size(); ++j) {
        Pieces term(a.size(), zero_);
        term[i + j] = in_.CreateMul(a[i], b[j]);
        if (i + j + 1 < a.size()) term[i + j + 1] = high_product(a[i], b[j]);
        total = sum(Instruction::Add, total, term);
      }
    }
    return total;
  }

  Pieces shifted(Instruction::BinaryOps op, const Pieces& a, Value* count) {
    const bool left = op == Instruction::Shl;
    const auto size = static_cast<int>(a.size());
    Value* outside = op == Instruction::AShr ? in_.CreateAShr(a.back(), 63) : zero_;
    const auto word = [&](int i) { return i >= 0 && i < size ? a[i] : outside; };
    Value* words = in_.CreateLShr(count, 6);
    Value* bits = in_.CreateAnd(count, 63);
    Pieces result(a.size(), outside);
    for (int by = 0; by < size; ++by) {
      Value* is_chosen = in_.CreateICmpEQ(words, in_.getInt64(by));
      for (int i = 0; i < size; ++i) {
        const int upper = left ? i - by : i + by + 1;
        Value* moved =
            in_.CreateIntrinsic(in_.getInt64Ty(), left ? Intrinsic::fshl : Intrinsic::fshr,
                                {word(upper), word(upper - 1), bits});
        result[i] = in_.CreateSelect(is_chosen, moved, result[i]);
      }
    }
    return result;
  }

  Inserter in_;
  Value* const zero_;
};

Value* plain_form(IntrinsicInst* call) {
  Inserter in(call);
  Value* a = call->getArgOperand(0);
  if (call->getIntrinsicID() == Intrinsic::abs) {
    Value* is_negative = in.CreateIsNeg(a);
    return in.CreateSelect(is_negative, in.CreateNeg(a), a);
  }
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(call)) {
    Value* b = extreme->getRHS();
    return in.CreateSelect(in.CreateICmp(extreme->getPredicate(), a, b), a, b);
  }
  const auto* checked = dyn_cast<WithOverflowInst>(call);
  if (checked == nullptr) return nullptr;
  const unsigned width = a->getType()->getIntegerBitWidth();
  Type* roomy = in.getIntNTy(checked->getBinaryOp() == Instruction::Mul ? 2 * width : width + 1);
  const auto widened = [&](Value* x) { return in.CreateIntCast(x, roomy, checked->isSigned()); };
  Value* wide_a = widened(a);
  Value* exact = in.CreateBinOp(checked->getBinaryOp(), wide_a, widened(checked->getRHS()));
  Value* wrapped = in.CreateTrunc(exact, a->getType());
  Value* both = in.CreateInsertValue(Constant::getNullValue(call->getType()), wrapped, 0);
  return in.CreateInsertValue(both, in.CreateICmpNE(exact, widened(wrapped)), 1);
}

}  // namespace

bool is_wide(const Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() > 64; }

void expand_wide_intrinsics(IrKernel& kernel) {
  for (IntrinsicInst* call : kernel.all_instructions<IntrinsicInst>()) {
    if (call->arg_empty() || !is_wide(call->getArgOperand(0)->getType())) continue;
    if (Value* plain = plain_form(call)) replace(call, plain);
  }
}

Pieces compute_in_words(Instruction* instruction, ArrayRef<Pieces> operands) {
  WordArithmetic words(instruction);
  if (const auto* test = dyn_cast<ICmpInst>(instruction)) {
    return {words.compare(test->getPredicate(), operands[0], operands[1])};
  }
  if (!isa<BinaryOperator, ZExtInst, SExtInst, TruncInst>(instruction)) return {};
  const unsigned width = instruction->getType()->getIntegerBitWidth();
  const size_t count = (width + 63) / 64;
  const bool is_signed = isa<SExtInst>(instruction) || instruction->isArithmeticShift();
  Pieces result = words.extended(operands[0], is_signed, count);
  if (const auto* binary = dyn_cast<BinaryOperator>(instruction)) {
    result = words.binary(binary->getOpcode(), result, words.extended(operands[1], false, count));
  }
  return result.empty() ? result : words.truncated(result, width);
}

}  // namespace graft::importer
