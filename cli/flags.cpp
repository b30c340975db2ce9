#include "cli/flags.h"

#include <fmt/core.h>

#include "commands/commands.h"

namespace graft::cli {
namespace {

using commands::Settings;

constexpr const char* kLearnRules = "Learn the ops that this rule file defines";
constexpr const char* kAddRules = "Add this rule file to the shipped sets";

Flags operator+(Flags flags, const Flags& more) {
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

Flags one(const Flag& flag) { return {flag}; }

Flags required(Flags flags) {
  flags.back().required = true;
  return flags;
}

// The flags that several commands share.

Flags source(Settings& s) {
  return {{"--function", &s.source.function, "NAME", "Work on this function alone"},
          {"-I", &s.source.include_dirs, "DIR", "Search DIR for the headers of a C file"},
          {"-D", &s.source.defines, "NAME[=VALUE]", "Define a macro for a C file"}};
}

Flags input(Settings& s) {
  return required(one({"IN", &s.input, "", "A graph in MLIR, or C, C++ or LLVM IR; - is stdin"})) +
         one({"MORE", &s.source.linked, "", "Further C, C++ or LLVM IR, to be linked with IN"}) +
         source(s);
}

Flags output(Settings& s, const char* help, const char* value = "OUT") {
  return one({"-o,--output", &s.output, value, help});
}

Flags form(Settings& s) {
  return one({"--to",
              &s.form,
              "FORM",
              "predicate, steering or mapped (default: what the array runs)",
              {"predicate", "steering", "mapped"}});
}

Flags netlist(Settings& s, const char* help) {
  return {{"--netlist", &s.netlist, "", help},
          {"--around", &s.around, "LINE", "The same, but only the ops near this line of IN"}};
}

Flags rules(Settings& s, const char* help) { return one({"--rules", &s.rules, "R", help}); }

Flags rulebook(Settings& s, const char* help = kAddRules) {
  return rules(s, help) +
         one({"--pipeline", &s.pipeline, "P", "Use this file in place of compile.pipeline"});
}

Flags no_default_rules(Settings& s) {
  return one({"--no-default-rules", &s.no_default_rules, "", "Leave out the shipped fusions"});
}

Flags require(Settings& s) {
  return one({.names = "--require",
              .target = &s.require,
              .value = "[VERDICT]",
              .help = "Your rules that fired must be tested (the default) or proved",
              .choices = {"tested", "proved"},
              .may_stand_alone = true});
}

Flags latency(Settings& s) {
  return one({"--latency", &s.latency, "L.yaml", "The cycles that ops take, such as 'mul: 3'"});
}

Flags array(Settings& s) {
  return one({"--arch", &s.arch, "A.yaml",
              "The array: a file, or plain, zeonica, staged, spatial, edge or edge8 (default: a "
              "4x4 mesh)"}) +
         latency(s);
}

Flags width(Settings& s) {
  return one({"--width",
              &s.width,
              "BITS",
              "The array's width, in place of its own: 32 or 64",
              {"32", "64"}});
}

Flags hardware(Settings& s) {
  return width(s) +
         one({"--size", &s.sizes, "NAME=N", "Set a size of the Verilog, such as constants=64"});
}

Flags liberty(Settings& s) {
  return one({"--liberty", &s.liberty, "FILE",
              "Price the array in these cells; give it again for the SRAM"});
}

Flags aliasing(Settings& s) {
  return {{"--may-alias", &s.may_alias, "", "Array arguments can overlap, in Neura's dialect too"},
          {"--no-alias", &s.no_alias, "", "Array arguments do not overlap"}};
}

Flags mapper(Settings& s) {
  return aliasing(s) +
         one({"--effort", &s.effort, "X", "Scale the mapper's step budgets (default: 1)"});
}

Flags checks(Settings& s) {
  return {{"--check", &s.check, "RUNS.json", "Run these inputs and compare the results"},
          {"--step-limit", &s.step_limit, "N",
           fmt::format("Stop a run after N op firings (default: {})", kDefaultStepLimit)}};
}

Flags native(Settings& s) {
  return one({"--no-native", &s.no_native, "",
              "Do not run C or LLVM IR on this machine as the reference"});
}

Flags loops(Settings& s) {
  return {{"--unroll", &s.unroll, "N|auto",
           "Unroll inner loops (default: auto with a sequencer, else 1)"},
          {"--reassociate", &s.reassociate, "",
           "Let unrolling split float sums, which changes their rounding"}};
}

Flags trace(Settings& s) { return one({"--trace", &s.trace, "", "Show each rewrite on stderr"}); }

// The flags of each command. A value that is set here is the default.

Flags compile_flags(Settings& s) {
  return input(s) + output(s, "Write the graph; - is stdout") + form(s) + array(s) + rulebook(s) +
         no_default_rules(s) + require(s) + checks(s) + native(s) + mapper(s) + loops(s) +
         width(s) + liberty(s) + trace(s);
}

Flags rewrite_flags(Settings& s) {
  s.output.assign(1, '-');
  return input(s) + required(rules(s, "Apply this rule file or shipped set (required)")) +
         output(s, "Write the graph here, in place of stdout") +
         netlist(s, "Write the graph in rule syntax, in place of MLIR") + aliasing(s) + require(s) +
         trace(s);
}

Flags map_flags(Settings& s) {
  return input(s) + output(s, "Write the mapped graph; - is stdout") + array(s) +
         rules(s, kLearnRules) + mapper(s) + checks(s);
}

Flags run_flags(Settings& s) {
  return input(s) +
         one({"--args", &s.args, "JSON", "Run on these arguments and print the results"}) +
         checks(s) + array(s) + rules(s, kLearnRules) + aliasing(s) +
         Flags{{"--rtl", &s.run.rtl, "", "Run a mapping on the array's Verilog, with Verilator"},
               {"--waveform", &s.run.waveform, "OUT.vcd",
                "With --rtl, write the signals of the first run"}} +
         hardware(s);
}

Flags config_flags(Settings& s) {
  s.output.assign(1, '-');
  return input(s) + output(s, "Write to a .yaml, .asm, .json, .bits or .c file (default: stdout)") +
         one({"--format",
              &s.format,
              "FORMAT",
              "yaml, asm, json, bits or c (default: by the name of OUT, or else yaml)",
              {"yaml", "asm", "json", "bits", "c"}}) +
         array(s) + rules(s, kLearnRules) + aliasing(s) + hardware(s) +
         Flags{{"--arg", &s.config.arguments, "argN=VALUE",
                "Fill in an argument, or an array's address; @NAME=VALUE for a global"},
               {"--float-bits", &s.config.float_bits, "",
                "Write floats as the integers of their bits"}};
}

Flags rtl_flags(Settings& s) {
  return one({"IN", &s.input, "", "A mapped or staged kernel, for the folder to run"}) +
         output(s, "Write the Verilog, a testbench and a Makefile (default: the Verilog to stdout)",
                "DIR") +
         Flags{{"--area", &s.area, "", "Report area and logic depth, from Yosys"},
               {"--args", &s.args, "JSON", "The kernel's arguments"},
               {"--check", &s.check, "runs.json", "Take them from the first of these runs"}} +
         array(s) + rules(s, kLearnRules) + hardware(s) + liberty(s);
}

Flags check_flags(Settings& s) {
  return {
      {"R", &s.inputs, "", "Rule files or shipped sets"},
      {"--shipped", &s.shipped, "", "Check every shipped set"},
      {"--complete", &s.complete, "", "Prove that no graph keeps an op that a phase forbids"},
      {"--require",
       &s.require,
       "VERDICT",
       "Fail unless each rule is at least tested or proved",
       {"tested", "proved"}},
      {"--effort", &s.effort, "X", "Scale the solver's steps and the test programs (default: 1)"}};
}

Flags explain_flags(Settings& s) {
  return input(s) +
         Flags{{"--rule", &s.explain.rule, "NAME",
                "Say where this rule fires, and why not elsewhere"},
               {"--ii", &s.explain.ii, "", "Say what limits the II"}} +
         netlist(s, "Print the graph that a phase sees, in rule syntax") +
         one({"--before", &s.explain.before, "PHASE", "That phase (default: a new one of yours)"}) +
         form(s) + array(s) + rulebook(s) + no_default_rules(s) + checks(s) + mapper(s) + loops(s);
}

Flags view_flags(Settings& s) {
  return input(s) + required(output(s, "The picture: a .dot, .svg or .html file; - is stdout")) +
         one({"--format",
              &s.format,
              "dot|svg|html",
              "The format, where OUT's name does not say (for stdout: dot)",
              {"dot", "svg", "html"}}) +
         array(s) +
         rulebook(s, "Learn the ops that this rule file defines; with --rewrites, apply it too") +
         aliasing(s) +
         one({"--rewrites", &s.rewrites, "", "Compile the input, and step through its rewrites"});
}

Flags sweep_flags(Settings& s) {
  return required(one({"IN", &s.inputs, "", "The kernels: graphs in MLIR, or C, C++ or LLVM IR"})) +
         Flags{{.names = "--arch",
                .target = &s.sweep.archs,
                .value = "A.yaml",
                .help = "The arrays: files, or plain, zeonica, staged, spatial, edge or edge8 "
                        "(default: a 4x4 mesh)",
                .takes_several = true},
               {"--vary", &s.sweep.vary, "KEY=V,V",
                "Try each array with each of these values, as in size=4x4,6x6"}} +
         rulebook(s, "Add this rule file to every variant") + no_default_rules(s) +
         Flags{{"--variant", &s.sweep.variants, "NAME=R,R",
                "Compare this list of rules with the others"},
               {"--baseline", &s.sweep.baseline, "NAME",
                "The array or variant that the means compare with (default: the first)"},
               {"--expect", &s.sweep.expect, "SAVED.csv",
                "Fail if an II is higher than in this earlier table"},
               {"--area", &s.area, "", "Add area, utilisation and energy; this runs Yosys"},
               {"--plot", &s.sweep.plot, "OUT.html", "The same, and draw cycles against area"}} +
         hardware(s) +
         Flags{{"--csv", &s.sweep.csv, "", "Print CSV in place of a table"},
               {"--no-header", &s.sweep.no_header, "",
                "Leave out the first line, so that outputs concatenate"}} +
         source(s) + latency(s) + require(s) + checks(s) + native(s) + mapper(s) + loops(s) +
         liberty(s);
}

Flags suggest_flags(Settings& s) {
  return required(one({"IN", &s.inputs, "", "Kernels: graph files, C, C++ or LLVM IR"})) +
         output(s, "Write each suggestion as DIR/NAME.rules, or the design of --budget", "DIR") +
         Flags{{"--top", &s.suggest.top, "N", "Print the best N (default: 5)"},
               {"--max-ops", &s.suggest.max_ops, "N",
                "The most ops in a unit, from 2 to 6 (default: 4)"},
               {"--budget", &s.suggest.budget, "PERCENT",
                "Choose units and capabilities within so much more area; this runs Yosys"},
               {"--remove-unused", &s.suggest.remove_unused, "",
                "With --budget, first remove the units that no kernel uses"}} +
         source(s) + array(s) + rulebook(s) + checks(s) + native(s) + mapper(s) + hardware(s) +
         liberty(s);
}

}  // namespace

std::span<const Command> all_commands() {
  static const std::vector<Command> all{
      {"compile", "Fuse and map a kernel, and check the result by running it",
       "graft compile fir.c --check runs.json -o fir.mapped.mlir", compile_flags,
       commands::compile},
      {"rewrite", "Apply only the given rules, to a fixpoint",
       "graft rewrite fir.mlir --rules constants --rules mine.rules -o fused.mlir", rewrite_flags,
       commands::rewrite},
      {"map", "Map a predicate graph, or place a steering one, without rewriting",
       "graft map fir.predicate.mlir --arch mesh.yaml -o fir.mapped.mlir", map_flags,
       commands::map},
      {"run", "Run a graph of any form in the interpreter",
       "graft run sum.c --args '[[1, 2, 3], 3]'", run_flags, commands::run},
      {"config", "Write what each tile of a mapping does in each slot",
       "graft config fir.mapped.mlir --arch zeonica --arg arg0=0 --arg arg1=32 -o fir.yaml",
       config_flags, commands::config},
      {"rtl", "Write an array as Verilog, or report its area",
       "graft rtl --arch small.yaml --rules mine.rules -o hardware --area", rtl_flags,
       commands::rtl},
      {"check", "Judge rule files: examples, shadowing, termination and soundness",
       "graft check sub_mul.rules", check_flags, commands::check},
      {"explain", "Say why a rule did not fire, or what limits II",
       "graft explain fir.predicate.mlir --ii", explain_flags, commands::explain},
      {"view", "Draw a graph, or a mapping on its array", "graft view fir.mapped.mlir -o fir.html",
       view_flags, commands::view},
      {"sweep", "Compare kernels, arrays and rule sets in one table",
       "graft sweep *.c --arch small.yaml large.yaml --variant plain= --variant new=mine.rules",
       sweep_flags, commands::sweep},
      {"suggest", "Find the units that would speed up your kernels, and what they cost",
       "graft suggest fir.c gemm.c --arch plain --budget 10 -o design", suggest_flags,
       commands::suggest}};
  return all;
}

}  // namespace graft::cli
