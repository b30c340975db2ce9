// Reads bitcode and IR text, and links it.
#include <llvm/AsmParser/Parser.h>
#include <llvm/AsmParser/SlotMapping.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frontend/llvm/kernel.h"

namespace graft::importer {
namespace {

[[noreturn]] void reject_text(StringRef name, StringRef text, const SMDiagnostic& fault) {
  SmallVector<StringRef> found;
  unsigned version = 0;
  if (Regex("clang version ([0-9]+)").match(text, &found)) found[1].getAsInteger(10, version);
  const bool has_newer_words =
      Regex("captures\\(|samesign|errnomem|ptrtoaddr|dead_on_return|nocreateundeforpoison")
          .match(fault.getLineContents().substr(std::max(fault.getColumnNo(), 0)));
  if (version > LLVM_VERSION_MAJOR || has_newer_words) {
    const std::string own = std::to_string(LLVM_VERSION_MAJOR);
    fail(name + ":" + Twine(fault.getLineNo()) + ": this IR is too new for LLVM " + own +
         ", which graft was built with; give graft the source, or make the IR with clang-" + own);
  }
  fault.print(nullptr, errs(), false);
  std::_Exit(1);
}

/// The text of a function, since LLVM's parser keeps neither its lines nor its typed pointers.
struct FunctionText {
  StringRef header;
  unsigned line = 0;
  std::vector<unsigned> instruction_lines;
};

std::vector<FunctionText> outline_of(StringRef text) {
  std::vector<FunctionText> functions;
  bool in_body = false;
  bool in_cases = false;
  for (unsigned number = 1; !text.empty(); ++number) {
    StringRef line;
    std::tie(line, text) = text.split('\n');
    line = line.take_until([](char c) { return c == ';'; }).trim();
    if (line.starts_with("define ")) {
      functions.push_back({line, number});
      in_body = true;
    } else if (in_body && !in_cases && !line.empty() && line != "}" && !line.ends_with(":") &&
               !line.starts_with("#dbg_")) {
      functions.back().instruction_lines.push_back(number);
    }
    in_cases = line.ends_with("[") || (in_cases && !line.contains(']'));
    in_body &= !line.ends_with("}");
  }
  return functions;
}

/// Where the text does not have one instruction on each line, all get the function's line.
void number_lines(Function& function, const FunctionText& text, DIBuilder& debug, DIFile* file) {
  DISubprogram* scope =
      debug.createFunction(file, function.getName(), "", file, text.line,
                           debug.createSubroutineType(debug.getOrCreateTypeArray({})), text.line,
                           DINode::FlagZero, DISubprogram::SPFlagDefinition);
  function.setSubprogram(scope);
  const bool is_plain = function.getInstructionCount() == text.instruction_lines.size();
  size_t next = 0;
  for (Instruction& instruction : instructions(function)) {
    const unsigned line = is_plain ? text.instruction_lines[next++] : text.line;
    instruction.setDebugLoc(DILocation::get(function.getContext(), line, 0, scope));
  }
}

void read_typed_pointers(IrKernel& kernel, const Function& function, StringRef header,
                         const SlotMapping& slots) {
  StringRef rest = header.substr(header.find('@')).split('(').second;
  for (const Argument& argument : function.args()) {
    size_t end = 0;
    for (int depth = 0; end < rest.size() && (depth > 0 || !StringRef(",)").contains(rest[end]));
         ++end) {
      depth += StringRef("([{<").contains(rest[end]) - StringRef(")]}>").contains(rest[end]);
    }
    const auto [element, stars] = rest.take_front(end).split('*');
    rest = rest.substr(end + 1);
    if (!argument.getType()->isPointerTy() || element.size() == end) continue;
    SMDiagnostic unknown;
    const TypedPointer typed{
        parseType(element.trim().str(), unknown, *function.getParent(), &slots),
        static_cast<unsigned>(stars.find_first_not_of('*'))};
    if (typed.element != nullptr && typed.levels <= stars.size()) {
      kernel.typed_pointers[{function.getName().str(), argument.getArgNo()}] = typed;
    }
  }
}

/// graft takes undefined values for zero, and computes floats as they are written.
void make_definite(Instruction& instruction) {
  if (isa<FPMathOperator>(instruction)) instruction.copyFastMathFlags(FastMathFlags());
  for (Use& operand : instruction.operands()) {
    if (isa<UndefValue>(operand) && operand->getType()->isSingleValueType()) {
      operand = Constant::getNullValue(operand->getType());
    }
  }
}

std::unique_ptr<Module> read_text(IrKernel& kernel, StringRef name, const std::string& text,
                                  LLVMContext& context) {
  SMDiagnostic fault;
  SlotMapping slots;
  std::unique_ptr<Module> module = parseAssembly({text, name}, fault, context, &slots);
  if (!module) reject_text(name, text, fault);
  std::string faults;
  if (raw_string_ostream out(faults); verifyModule(*module, &out)) {
    fail(name + ": this is not valid LLVM IR: " + StringRef(faults).take_front(2000).rtrim());
  }
  // What graft has made itself has no name, and no lines that a user could look up.
  const bool needs_lines = module->debug_compile_units().empty() && !name.empty();
  DIBuilder debug(*module);
  DIFile* file = debug.createFile(name, "");
  if (needs_lines) {
    debug.createCompileUnit(dwarf::DW_LANG_C, file, "", false, "", 0, "",
                            DICompileUnit::LineTablesOnly);
  }
  std::vector<FunctionText> texts = outline_of(text);
  const auto is_defined = [](const Function& function) { return !function.isDeclaration(); };
  const auto count = static_cast<size_t>(count_if(*module, is_defined));
  if (texts.size() != count) texts.assign(count, {});
  auto own = texts.begin();
  for (Function& function : make_filter_range(*module, is_defined)) {
    if (!function.hasName()) function.setName("unnamed");
    if (needs_lines) number_lines(function, *own, debug, file);
    read_typed_pointers(kernel, function, own++->header, slots);
  }
  if (needs_lines) debug.finalize();
  return module;
}

void report(const DiagnosticInfo* diagnostic, void* name) {
  if (diagnostic->getSeverity() != DS_Error) return;
  std::string text;
  raw_string_ostream out(text);
  DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer);
  fail(*static_cast<StringRef*>(name) + ": " + text);
}

}  // namespace

IrKernel link_sources(StringRef input, LLVMContext& context) {
  IrKernel kernel;
  static StringRef name;
  context.setDiagnosticHandlerCallBack(report, &name);
  while (!input.empty()) {
    std::tie(name, input) = input.split('\0');
    size_t size = 0;
    if (input.consumeInteger(10, size) || size >= input.size()) fail("the input is cut short");
    const std::string code = input.substr(1, size).str();
    input = input.substr(size + 1);
    if (!name.empty()) kernel.sources.push_back(name.str());

    const auto* bytes = reinterpret_cast<const unsigned char*>(code.c_str());
    std::unique_ptr<Module> module =
        isBitcode(bytes, bytes + code.size())
            ? ExitOnError(name.str() + ": ")(parseBitcodeFile({code, name}, context))
            : read_text(kernel, name, code, context);
    for (Function& function : *module) for_each(instructions(function), make_definite);
    kernel.states_layout |= !module->getDataLayoutStr().empty();
    if (module->getDataLayoutStr().empty()) module->setDataLayout(kUsualLayout);
    if (module->getDataLayout().isBigEndian() || module->getDataLayout().getPointerSize() != 8) {
      fail(name +
           ": this is for a 32-bit or big-endian target; graft needs code for a 64-bit "
           "little-endian one, such as x86-64 or AArch64");
    }
    if (!kernel.module) {
      kernel.module = std::move(module);
      continue;
    }
    // The linker would leave out a static function that nothing calls, which may be the kernel.
    SmallVector<GlobalValue*> statics;
    for (Function& function : *module) {
      if (function.hasLocalLinkage()) statics.push_back(&function);
    }
    appendToCompilerUsed(*module, statics);
    if (Linker::linkModules(*kernel.module, std::move(module))) fail(name + ": cannot link it");
  }
  if (kernel.sources.empty()) fail("there is no source");
  kernel.file = kernel.sources[0];
  name = "LLVM";
  return kernel;
}

}  // namespace graft::importer
