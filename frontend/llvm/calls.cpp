// From a module to one function.
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "frontend/llvm/kernel.h"
#include "support/embedded.h"

namespace graft {
std::span<const EmbeddedFile> built_in_ir();
}

namespace graft::importer {
namespace {

constexpr uint64_t kMaxInlinedOps = 2'000'000;
constexpr const char* kRuntimePrefix = "graft_runtime_";

/// One iteration of the source stays one iteration.
constexpr const char* kOptimizerFlags[] = {
    "graft-llvm", "-vectorize-loops=false", "-interleave-loops=false", "-vectorize-slp=false",
    // Loops stay loops: no memset in their place, and no closed forms in 65 bits.
    "-disable-loop-idiom-all", "-replexitval=never",
    // They keep the source's test at the top, which is what a loop_control does.
    "-rotation-max-header-size=0", "-disable-lftr"};

std::unique_ptr<Module> read_built_in(StringRef name, LLVMContext& context) {
  SMDiagnostic fault;
  const auto file = std::ranges::find(built_in_ir(), std::string_view(name), &EmbeddedFile::name);
  std::unique_ptr<Module> module = parseAssemblyString(file->text, fault, context);
  assert(module);
  return module;
}

/// Makes an intrinsic such as llvm.frexp.f32 a call of frexpf, which stores its second result.
void call_library(IntrinsicInst* call, const IrKernel& kernel) {
  const StringRef name = call->getCalledFunction()->getName().drop_front(5).split('.').first;
  if (!is_contained({"ldexp", "frexp", "modf"}, name)) return;
  Type* number = call->getArgOperand(0)->getType();
  if (!is_scalar(number)) return;
  Inserter in(call);
  SmallVector<Value*> operands(call->args());
  Type* second = call->getType()->isStructTy() ? call->getType()->getStructElementType(1) : nullptr;
  if (second != nullptr) {
    operands.push_back(Inserter(&call->getFunction()->front().front()).CreateAlloca(second));
  }
  Value* result = in.CreateCall(
      kernel.module->getOrInsertFunction((name + (number->isFloatTy() ? "f" : "")).str(), number,
                                         number, operands[1]->getType()),
      operands);
  if (second != nullptr) {
    result = in.CreateInsertValue(Constant::getNullValue(call->getType()), result, 0);
    result = in.CreateInsertValue(result, in.CreateLoad(second, operands[1]), 1);
  }
  replace(call, result);
}

/// Gives the functions of runtime.c their bodies.
void link_runtime(IrKernel& kernel) {
  Module& module = *kernel.module;
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (auto* call = dyn_cast<IntrinsicInst>(&instruction)) call_library(call, kernel);
    }
  }
  std::vector<std::string> wanted;
  for (Function& function : module) {
    if (function.use_empty() || kernel.ops.contains(function.getName().str())) continue;
    if (!is_in_runtime(function)) continue;
    function.setName(kRuntimePrefix + function.getName().str());
    wanted.push_back(function.getName().str());
  }
  if (wanted.empty()) return;
  link_built_in(module, "runtime.ll", true);
  for (const std::string& name : wanted) {
    module.getFunction(name)->setLinkage(GlobalValue::InternalLinkage);
  }
}

/// The functions that can call themselves, and each function's size with all others inlined.
struct CallTree {
  SmallPtrSet<const Function*, 8> recursive;
  DenseMap<const Function*, uint64_t> sizes;

  explicit CallTree(Module& module) {
    const CallGraph calls(module);
    for (auto group = scc_begin(&calls); !group.isAtEnd(); ++group) {
      for (const CallGraphNode* node : *group) {
        const Function* function = node->getFunction();
        if (function == nullptr) continue;
        if (group.hasCycle()) recursive.insert(function);
        uint64_t size = function->getInstructionCount();
        for (const auto& call : *node) size += sizes.lookup(call.second->getFunction());
        sizes[function] = std::min(size, kMaxInlinedOps + 1);
      }
    }
  }
};

void require_moderate_size(const IrKernel& kernel, uint64_t size) {
  if (size <= kMaxInlinedOps) return;
  kernel.refuse(nullptr, "with its calls inlined, the kernel is past the limit of 2,000,000 ops");
}

/// Takes away what would make the optimiser treat like kernels differently. graft's own passes
/// make use of `restrict`, and weigh what that costs on the array.
void prepare_function(Function& function, const IrKernel& kernel) {
  if (function.isDeclaration() && kernel.pure_ops.contains(plain_name(function.getName()))) {
    function.setDoesNotAccessMemory();
    function.setDoesNotThrow();
    function.setWillReturn();
  }
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  for (BasicBlock& block : function) {
    Instruction* end = block.getTerminator();
    if (MDNode* hints = end->getMetadata(LLVMContext::MD_loop)) {
      end->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(end->getContext(), hints,
                                         {"llvm.loop.vectorize.", "llvm.loop.interleave."}, {}));
    }
  }
}

[[noreturn]] void refuse_recursion(const IrKernel& kernel, const CallTree& tree,
                                   const Function& callee) {
  for (const Instruction& instruction : instructions(callee)) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (call == nullptr || !tree.recursive.contains(call->getCalledFunction())) continue;
    kernel.refuse(call, "graft cannot compile recursion other than a tail call: this call to " +
                            plain_name(call->getCalledFunction()->getName()) + " is inside " +
                            plain_name(callee.getName()));
  }
  llvm_unreachable("a recursive function calls one");
}

/// Returns whether there was a call to inline. A call through a pointer may have become one.
bool inline_calls(IrKernel& kernel) {
  const CallTree tree(*kernel.module);
  require_moderate_size(kernel, tree.sizes.lookup(kernel.function));
  bool found = false;
  for (CallInst* call : kernel.all_instructions<CallInst>()) {
    const Function* callee = call->getCalledFunction();
    if (callee == nullptr || callee->isDeclaration()) continue;
    if (tree.recursive.contains(callee)) refuse_recursion(kernel, tree, *callee);
    InlineFunctionInfo info;
    const InlineResult result = InlineFunction(*call, info, false, nullptr, false);
    if (!result.isSuccess()) {
      kernel.refuse(call, Twine("graft cannot inline this call: ") + result.getFailureReason());
    }
    found = true;
  }
  return found;
}

void check_call(const IrKernel& kernel, const CallBase& call) {
  if (call.isInlineAsm()) kernel.refuse(&call, "graft cannot compile inline assembly");
  const auto* callee = dyn_cast<Function>(call.getCalledOperand());
  if (callee == nullptr) kernel.refuse(&call, "graft cannot compile a call through a pointer");
  const std::string name = plain_name(callee->getName());
  if (!callee->isDeclaration()) {
    kernel.refuse(&call, "these are not the arguments that " + name + " takes");
  }
  if (callee->isIntrinsic() || kernel.ops.contains(name) ||
      kernel.math_functions.contains(callee->getName().str())) {
    return;
  }
  kernel.refuse(&call, "graft cannot compile the call to " + name + ", which " +
                           (kernel.sources.size() == 1 ? "this file does" : "these files do") +
                           " not define");
}

bool is_variable(const Value* value) {
  const auto* variable = dyn_cast<GlobalVariable>(value);
  return variable != nullptr && variable->hasInitializer() && !variable->isConstant();
}

}  // namespace

void link_built_in(Module& module, StringRef file, bool only_needed) {
  std::unique_ptr<Module> more = read_built_in(file, module.getContext());
  more->setDataLayout(module.getDataLayout());
  more->eraseNamedMetadata(more->getOrInsertModuleFlagsMetadata());
  Linker::linkModules(module, std::move(more), only_needed ? Linker::LinkOnlyNeeded : Linker::None);
}

bool is_in_runtime(const Function& declaration) {
  if (!declaration.isDeclaration() || declaration.isIntrinsic()) return false;
  static const Module* const runtime =
      read_built_in("runtime.ll", declaration.getContext()).release();
  const Function* own = runtime->getFunction((kRuntimePrefix + declaration.getName()).str());
  return own != nullptr && own->getFunctionType() == declaration.getFunctionType();
}

SmallPtrSet<const Value*, 32> reachable_from(ArrayRef<const Value*> roots,
                                             const Value* not_entered) {
  SmallPtrSet<const Value*, 32> seen;
  for (SmallVector<const Value*> pending(roots); !pending.empty();) {
    const auto* constant = dyn_cast_or_null<Constant>(pending.pop_back_val());
    if (constant == nullptr || isa<ConstantData>(constant) || constant == not_entered) continue;
    if (!seen.insert(constant).second) continue;
    append_range(pending, constant->operand_values());
    if (const auto* function = dyn_cast<Function>(constant)) {
      for (const Instruction& each : instructions(function)) {
        append_range(pending, each.operand_values());
      }
    }
  }
  return seen;
}

void isolate(IrKernel& kernel) {
  Module& module = *kernel.module;
  const DISubprogram* place = kernel.function->getSubprogram();
  if (place != nullptr && place->getFilename() != "<stdin>") kernel.file = place->getFilename();
  module.setModuleInlineAsm("");
  for (GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
  auto kept = reachable_from({kernel.function});
  const auto constructed = reachable_from({module.getNamedGlobal("llvm.global_ctors")});
  if (any_of(constructed,
             [&](const Value* each) { return is_variable(each) && kept.count(each); })) {
    kept.insert(constructed.begin(), constructed.end());
  }
  std::vector<const Value*> dropped;
  for (GlobalValue& global : make_early_inc_range(module.global_values())) {
    if (kept.contains(&global)) continue;
    global.hasAppendingLinkage() ? global.eraseFromParent() : dropped.push_back(&global);
  }
  // A variable that the dropped code uses must not look constant or unread to the optimiser.
  const auto shared = reachable_from(dropped, kernel.function);
  for (GlobalValue& global : module.global_values()) {
    if (auto* object = dyn_cast<GlobalObject>(&global)) object->setComdat(nullptr);
    if (global.isDeclaration() || global.hasAppendingLinkage()) continue;
    const bool is_seen_outside = is_variable(&global) && kept.contains(&global) &&
                                 (!global.hasLocalLinkage() || shared.contains(&global));
    global.setLinkage(&global == kernel.function || is_seen_outside ? GlobalValue::ExternalLinkage
                                                                    : GlobalValue::InternalLinkage);
  }
  kernel.run_passes("globaldce");
  for (Function& function : module) {
    if (!function.isDeclaration()) cut_dead_ends(function);
  }
}

void optimize_and_inline(IrKernel& kernel) {
  Module& module = *kernel.module;
  link_runtime(kernel);
  for (Function& function : module) prepare_function(function, kernel);
  const CallTree tree(module);
  require_moderate_size(kernel, tree.sizes.lookup(kernel.function));
  if (kernel.is_from_c) {
    for (Function& function : module) {
      if (function.isDeclaration() || tree.recursive.contains(&function)) continue;
      function.addFnAttr(Attribute::AlwaysInline);
    }
    cl::ParseCommandLineOptions(std::size(kOptimizerFlags), kOptimizerFlags);
    kernel.run_passes("default<O2>");
    link_runtime(kernel);
  } else if (!tree.recursive.empty()) {
    kernel.run_passes("function(sroa,simplifycfg,tailcallelim)");
  }
  do {
    kernel.run_passes("function(lower-expect,lower-constant-intrinsics,sroa<preserve-cfg>)");
  } while (inline_calls(kernel));
  kernel.run_passes("globaldce");
  cut_dead_ends(*kernel.function);
  for (CallBase* call : kernel.all_instructions<CallBase>()) {
    const bool frees = kernel.is_from_memrefs && call->getCalledOperand()->getName() == "free";
    frees ? void(call->eraseFromParent()) : check_call(kernel, *call);
  }
}

}  // namespace graft::importer
