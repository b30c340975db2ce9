#include "frontend/llvm/kernel.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/KnownBits.h>

#include "frontend/source_name.h"

namespace graft::importer {

void fail(const Twine& message) {
  errs() << message << '\n';
  std::_Exit(1);
}

std::string plain_name(StringRef symbol) { return frontend::source_name(symbol.str()); }

std::string text_of(const Type* type) {
  if (type->isVoidTy()) return "";
  if (type->isPointerTy() && type->getPointerAddressSpace() == 0) return "!llvm.ptr";
  if (type->isBFloatTy()) return "bf16";
  if (type->isFloatingPointTy()) return "f" + std::to_string(type->getScalarSizeInBits());
  std::string text;
  raw_string_ostream out(text);
  type->print(out, false, true);
  return text;
}

bool is_scalar(const Type* type) {
  return type->isFloatTy() || type->isDoubleTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() <= 64) ||
         (type->isPointerTy() && type->getPointerAddressSpace() == 0);
}

uint64_t size_of(const Type* type) {
  assert(is_scalar(type));
  return type->isPointerTy() ? 8 : PowerOf2Ceil((type->getScalarSizeInBits() + 7) / 8);
}

void replace(Instruction* old, Value* with) {
  old->replaceAllUsesWith(with);
  old->eraseFromParent();
}

unsigned IrKernel::line_of(const Instruction& instruction) const {
  for (const DILocation* place = instruction.getDebugLoc(); place != nullptr;
       place = place->getInlinedAt()) {
    const bool is_ours = place->getFilename() == file || place->getFilename() == "<stdin>";
    if (is_ours && place->getLine() != 0) return place->getLine();
  }
  return 0;
}

void IrKernel::refuse(const Instruction* at, const Twine& message) const {
  unsigned line = 0;
  for (const Instruction* near = at; near != nullptr && line == 0; near = near->getPrevNode()) {
    line = line_of(*near);
  }
  if (line == 0 && function != nullptr && function->getSubprogram() != nullptr) {
    line = function->getSubprogram()->getLine();
  }
  fail(file + (line == 0 ? "" : ":" + std::to_string(line)) + ": " + message);
}

// There is no target machine, so the result is the same on every host.
void IrKernel::run_passes(const char* pipeline) const {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
  if (Error error = unwrap(LLVMRunPasses(wrap(module.get()), pipeline, nullptr, options))) {
    refuse(nullptr, toString(std::move(error)));
  }
  LLVMDisposePassBuilderOptions(options);
}

/// clang packs a small struct with shifts, which this looks through to find the field again.
Value* Inserter::bits_of(Value* number, unsigned first, Type* type) {
  using namespace PatternMatch;
  const unsigned width = type->getScalarSizeInBits();
  const auto lacks_them = [&](Value* part) {
    return computeKnownBits(part, BB->getDataLayout()).Zero.extractBits(width, first).isAllOnes();
  };
  for (bool found = true; found;) {
    Value* a = nullptr;
    Value* b = nullptr;
    uint64_t shift = 0;
    if (match(number, m_Or(m_Value(a), m_Value(b))) && (lacks_them(a) || lacks_them(b))) {
      number = lacks_them(a) ? b : a;
    } else if (match(number, m_Shl(m_Value(a), m_ConstantInt(shift))) && shift <= first) {
      number = a;
      first -= static_cast<unsigned>(shift);
    } else if (match(number, m_ZExtOrSExt(m_Value(a))) &&
               first + width <= a->getType()->getScalarSizeInBits()) {
      number = a;
    } else {
      found = false;
    }
  }
  const unsigned whole = number->getType()->getScalarSizeInBits();
  assert(first + width <= whole);
  if (whole == width) return CreateBitCast(number, type);
  Value* shifted = CreateLShr(CreateBitCast(number, getIntNTy(whole)), first);
  return CreateBitCast(CreateTrunc(shifted, getIntNTy(width)), type);
}

Value* Inserter::joined(ArrayRef<Value*> numbers) {
  if (numbers.size() == 1) return numbers[0];
  unsigned total = 0;
  for (const Value* number : numbers) total += number->getType()->getScalarSizeInBits();
  Value* whole = getIntN(total, 0);
  unsigned filled = 0;
  for (Value* number : numbers) {
    const unsigned width = number->getType()->getScalarSizeInBits();
    Value* wide = CreateZExt(CreateBitCast(number, getIntNTy(width)), whole->getType());
    whole = CreateOr(whole, CreateShl(wide, filled));
    filled += width;
  }
  return whole;
}

Value* Inserter::op(StringRef name, Type* type, ArrayRef<Value*> operands) {
  SmallVector<Type*> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  Function* callee = Function::Create(FunctionType::get(type, types, false),
                                      GlobalValue::ExternalLinkage, "graft.op", BB->getModule());
  callee->addFnAttr(kOpAttribute, name);
  callee->setDoesNotAccessMemory();
  callee->setDoesNotThrow();
  callee->setWillReturn();
  return CreateCall(callee, operands);
}

}  // namespace graft::importer
