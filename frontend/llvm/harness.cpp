// A program that calls the kernel on an image of its memory, and notes undefined behaviour on the
// way. It has the source's IR as it was before any optimiser.
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/TypeFinder.h>

#include <cmath>

#include "frontend/llvm/image.h"
#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

/// Unlike an Inserter, it does not fold what the source leaves undefined.
class HarnessBuilder : public IRBuilder<> {
 public:
  using IRBuilder::IRBuilder;

  /// Calls a function of native_main.c.
  void call_main(StringRef name, ArrayRef<Value*> operands) {
    SmallVector<Type*> types;
    for (const Value* operand : operands) types.push_back(operand->getType());
    CreateCall(
        BB->getModule()->getOrInsertFunction(name, FunctionType::get(getVoidTy(), types, false)),
        operands);
  }
  void undefined_if(Value* happens) {
    call_main("graft_undefined_if", CreateZExt(happens, getInt32Ty()));
  }
  void trap() { CreateIntrinsic(getVoidTy(), Intrinsic::trap, {}); }
  Constant* in_image(uint64_t offset) {
    return ConstantExpr::getIntToPtr(getInt64(kImageAddress + offset), getPtrTy());
  }
};

void check_arithmetic(HarnessBuilder& in, BinaryOperator& op) {
  Value* a = op.getOperand(0);
  Value* b = op.getOperand(1);
  const unsigned width = op.getType()->getIntegerBitWidth();
  if (op.isShift()) return in.undefined_if(in.CreateICmpUGT(b, in.getIntN(width, width - 1)));
  if (!isa<OverflowingBinaryOperator>(op)) return;
  for (const bool is_signed : {true, false}) {
    if (!(is_signed ? op.hasNoSignedWrap() : op.hasNoUnsignedWrap())) continue;
    const auto widened = [&](Value* x) {
      return in.CreateIntCast(x, in.getIntNTy(2 * width), is_signed);
    };
    Value* exact = in.CreateBinOp(op.getOpcode(), widened(a), widened(b));
    in.undefined_if(in.CreateICmpNE(exact, widened(in.CreateTrunc(exact, op.getType()))));
  }
}

void check_conversion(HarnessBuilder& in, Instruction& conversion) {
  Value* number = conversion.getOperand(0);
  const bool is_signed = isa<FPToSIInst>(conversion);
  const double end =
      std::ldexp(1.0, static_cast<int>(conversion.getType()->getIntegerBitWidth()) - is_signed);
  number = in.CreateFPCast(number, in.getDoubleTy());
  in.undefined_if(in.CreateFCmpUGE(number, ConstantFP::get(number->getType(), end)));
  in.undefined_if(
      in.CreateFCmpULE(number, ConstantFP::get(number->getType(), is_signed ? -end - 1 : -1)));
}

void check_intrinsic(HarnessBuilder& in, IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  Value* first = call.arg_empty() ? nullptr : call.getArgOperand(0);
  if (first == nullptr || !is_scalar(first->getType())) return;
  if (id == Intrinsic::assume) {
    in.undefined_if(in.CreateNot(first));
  } else if (is_contained({Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::abs}, id)) {
    const unsigned width = first->getType()->getIntegerBitWidth();
    Value* open =
        in.getInt(id == Intrinsic::abs ? APInt::getSignedMinValue(width) : APInt(width, 0));
    in.undefined_if(in.CreateAnd(call.getArgOperand(1), in.CreateICmpEQ(first, open)));
  } else if (id == Intrinsic::maxnum || id == Intrinsic::minnum) {
    // Of two zeros, either may be the result.
    Value* is_zero = in.CreateFCmpOEQ(first, Constant::getNullValue(first->getType()));
    in.undefined_if(in.CreateAnd(is_zero, in.CreateFCmpOEQ(first, call.getArgOperand(1))));
  }
}

/// Puts a test before each instruction whose result LLVM leaves open for some operands. An
/// optimiser may give any result then, so a difference from the native run is no fault.
void instrument(Instruction& instruction) {
  HarnessBuilder in(&instruction);
  Type* type = instruction.getType();
  if (isa<UnreachableInst>(instruction)) {
    in.trap();
  } else if (isa<BranchInst>(instruction)) {
    in.call_main("graft_branch", {});
  } else if (auto* local = dyn_cast<AllocaInst>(&instruction)) {
    in.SetInsertPoint(local->getNextNode());
    Value* each = in.getInt64(local->getDataLayout().getTypeAllocSize(local->getAllocatedType()));
    in.call_main(
        "graft_fill",
        {local, in.CreateMul(in.CreateZExt(local->getArraySize(), in.getInt64Ty()), each)});
  } else if (auto* address = dyn_cast<GetElementPtrInst>(&instruction)) {
    // The optimiser may have folded the table.
    const Type* table = address->getSourceElementType();
    Value* index = address->getNumIndices() > 1 ? address->getOperand(2) : nullptr;
    if (!table->isArrayTy() || index == nullptr || !is_scalar(index->getType())) return;
    in.undefined_if(in.CreateICmpUGE(in.CreateSExt(index, in.getInt64Ty()),
                                     in.getInt64(table->getArrayNumElements())));
  } else if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) {
    if (call->getIntrinsicID() == Intrinsic::fmuladd) {  // graft rounds twice
      return replace(call, in.CreateFAdd(in.CreateFMul(call->getOperand(0), call->getOperand(1)),
                                         call->getOperand(2)));
    }
    call->isLifetimeStartOrEnd() ? void(call->eraseFromParent()) : check_intrinsic(in, *call);
  } else if (isa<BinaryOperator>(instruction) && type->isIntegerTy()) {
    check_arithmetic(in, cast<BinaryOperator>(instruction));
  } else if (isa<FPToSIInst, FPToUIInst>(instruction) && type->isIntegerTy()) {
    check_conversion(in, instruction);
  } else if (isa<TruncInst>(instruction) && type->isIntegerTy(1) &&
             instruction.getOperand(0)->getType()->isIntegerTy(8)) {
    // This is how clang reads a bool, whose byte may only be 0 or 1.
    in.undefined_if(in.CreateICmpUGT(instruction.getOperand(0), in.getInt8(1)));
  }
}

/// Gives a declared function the body that has graft compute an op, and describes that op.
json::Value ask_for_op(Function& op, size_t number) {
  HarnessBuilder in(BasicBlock::Create(op.getContext(), "", &op));
  Value* words = in.CreateAlloca(ArrayType::get(in.getInt64Ty(), op.arg_size() + 1));
  in.CreateStore(in.getInt64(number), words);
  json::Array operands;
  for (Argument& operand : op.args()) {
    operands.push_back(text_of(operand.getType()));
    in.CreateStore(&operand, in.CreateConstGEP1_64(in.getInt64Ty(), words, operands.size()));
  }
  in.call_main("graft_ask", {words, in.getInt64(8 * (op.arg_size() + 1))});
  in.CreateRet(op.getReturnType()->isVoidTy() ? nullptr : in.CreateLoad(op.getReturnType(), words));
  return json::Object{{"name", plain_name(op.getName())},
                      {"operands", std::move(operands)},
                      {"result", text_of(op.getReturnType())}};
}

/// Returns the size of the slots.
uint64_t call_kernel(Function& kernel, json::Array& arguments) {
  Function* caller =
      Function::Create(FunctionType::get(Type::getVoidTy(kernel.getContext()), false),
                       GlobalValue::ExternalLinkage, "graft_call_kernel", kernel.getParent());
  HarnessBuilder in(BasicBlock::Create(kernel.getContext(), "", caller));
  uint64_t offset = kFirstParameterSlot * kSlotBytes;
  SmallVector<Value*> operands;
  for (const Argument& parameter : kernel.args()) {
    const SourceRecord pieces = record_of(parameter.getType(), kernel.getDataLayout());
    if (pieces.size == 0 || pieces.size > kSlotBytes ||
        parameter.getType()->isIntOrIntVectorTy(1) != parameter.getType()->isIntegerTy(1)) {
      fail("it has unusual parameters");
    }
    for (const SourceField& piece : pieces.fields) {
      for (uint64_t i = 0; i < piece.count; ++i) {
        arguments.push_back(
            json::Object{{"offset", offset + piece.offset + i * size_of(piece.type)},
                         {"is_by_value", parameter.hasByValAttr()}});
      }
    }
    operands.push_back(in.CreateLoad(parameter.getType(), in.in_image(offset)));
    offset += kSlotBytes;
  }
  CallInst* call = in.CreateCall(&kernel, operands);
  call->setCallingConv(kernel.getCallingConv());
  call->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  if (!call->getType()->isVoidTy()) in.CreateStore(call, in.in_image(kResultSlot * kSlotBytes));
  in.CreateRetVoid();
  return offset;
}

void require_usual_layout(const Module& module) {
  const DataLayout usual(kUsualLayout);
  TypeFinder structs;
  structs.run(module, false);
  for (StructType* type : structs) {
    if (!type->isSized() || type->isScalableTy()) continue;
    const StructLayout* stated = module.getDataLayout().getStructLayout(type);
    if (stated->getSizeInBytes() != usual.getTypeAllocSize(type) ||
        stated->getMemberOffsets() != usual.getStructLayout(type)->getMemberOffsets()) {
      fail("its structs are not laid out as this machine's");
    }
  }
}

}  // namespace

json::Object write_harness(IrKernel& kernel, const std::set<std::string>& seen_globals) {
  Module& module = *kernel.module;
  if (module.getNamedGlobal("llvm.global_ctors") != nullptr)
    fail("it needs code that runs before main");
  require_usual_layout(module);
  StripDebugInfo(module);
  std::vector<GlobalValue*> own;
  for (GlobalVariable& variable : module.globals()) own.push_back(&variable);
  json::Array ops;
  bool calls_library = false;
  bool hides_restrictions = false;
  for (Function* function : to_vector(make_pointer_range(module))) {
    for (const char* attribute : {"target-cpu", "target-features", "tune-cpu"})
      function->removeFnAttr(attribute);
    hides_restrictions |=
        function != kernel.function &&
        any_of(function->args(), [](const Argument& each) { return each.hasNoAliasAttr(); });
    hides_restrictions |= function->getName() == "memcpy";
    const StringRef stem = function->isIntrinsic()
                               ? function->getName().drop_front(5).split('.').first
                               : function->getName();
    if (!function->isDeclaration()) {
      for (Instruction* instruction : to_vector(make_pointer_range(instructions(function))))
        instrument(*instruction);
    } else if (!function->isIntrinsic() && kernel.ops.contains(plain_name(stem))) {
      ops.push_back(ask_for_op(*function, ops.size()));
    } else if (function->isIntrinsic() || kernel.math_functions.contains(stem.str()) ||
               is_in_runtime(*function)) {
      calls_library |= kernel.math_functions.contains(stem.str());
      continue;
    } else {
      // Only a path that the graph does not have can get here, and it must not act outside the
      // process.
      HarnessBuilder in(BasicBlock::Create(module.getContext(), "", function));
      in.trap();
      in.CreateUnreachable();
    }
    own.push_back(function);
  }
  json::Array arguments;
  json::Object globals;
  uint64_t size = call_kernel(*kernel.function, arguments);
  for (GlobalValue* global : own) {
    auto* variable = dyn_cast<GlobalVariable>(global);
    const std::string name = plain_name(global->getName());
    if (variable != nullptr && !variable->hasLocalLinkage() && seen_globals.contains(name)) {
      globals[json::fixUTF8(name)] = size;
      for (User* user : make_early_inc_range(variable->users())) {
        if (auto* call = dyn_cast<IntrinsicInst>(user);
            call && call->getIntrinsicID() == Intrinsic::threadlocal_address)
          replace(call, variable);
      }
      variable->replaceAllUsesWith(HarnessBuilder(module.getContext()).in_image(size));
      size += (array_size(kernel, variable) / kSlotBytes + 2) * kSlotBytes;
    }
    if (variable != nullptr && variable->isDeclaration())
      variable->setInitializer(Constant::getNullValue(variable->getValueType()));
    global->setLinkage(GlobalValue::InternalLinkage);
    global->setName("source." + global->getName().str());  // apart from the C library's names
  }
  link_built_in(module, "native_main.ll", false);
  module.setTargetTriple({});
  module.setDataLayout("");
  std::string text;
  raw_string_ostream(text) << module;
  return json::Object{{"llvm_ir", std::move(text)},
                      {"calls_library", calls_library},
                      {"hides_restrictions", hides_restrictions},
                      {"arguments", std::move(arguments)},
                      {"globals", std::move(globals)},
                      {"fixed_bytes", size},
                      {"ops", std::move(ops)}};
}

}  // namespace graft::importer
