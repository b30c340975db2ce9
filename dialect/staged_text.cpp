#include "dialect/body_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "dialect/dialect.h"
#include "dialect/neura_syntax.h"
#include "support/text.h"

namespace graft::mlir {
namespace {

/// Reads all ops first, as a name may be used in the text before it is defined.
class SequencerReader {
 public:
  SequencerReader(Parser& in, const FunctionOutline& outline, Graph signature)
      : in_(in), staged_{std::move(signature)}, syntax_(in, *staged_.signature.ops) {
    for (uint32_t a = 0; a < outline.parameters.size(); ++a) {
      define(outline.parameters[a].name, 0, staged_.signature.argument(a));
    }
    arguments_ = names_;
  }

  Staged run() {
    staged_.blocks.emplace_back();
    for (bool has_ended = false;;) {
      const char* at = in_.next();
      const bool closes = *at == '}' || *at == '^';
      if (closes != has_ended) {
        in_.fail(at, closes ? "the block ends without a branch or a return"
                            : "expected a label or '}' after a branch or a return");
      }
      if (in_.accept('}')) break;
      has_ended = closes ? read_block_label() : read_op();
    }
    for (const Read& read : ops_) connect(read);
    return std::move(staged_);
  }

 private:
  struct Read {
    Statement statement;
    uint32_t block;
    std::optional<size_t> call;
  };

  using Names = std::map<std::pair<std::string_view, uint32_t>, Value>;

  void define(std::string_view name, uint32_t result, Value value) {
    if (!names_.emplace(std::pair(name, result), value).second) in_.defined_twice(name);
  }

  uint32_t current_block() const { return static_cast<uint32_t>(staged_.blocks.size() - 1); }

  bool read_block_label() {
    const Label label = read_label(in_);
    Staged::Block& block = staged_.blocks.emplace_back();
    if (!labels_.emplace(label.name, current_block()).second) in_.defined_twice(label.name);
    for (const Use& argument : label.arguments) {
      block.parameters.push_back(staged_.new_wire(argument.type));
      define(argument.name, 0, block.parameters.back());
    }
    return false;
  }

  /// Returns whether the op ends its block.
  bool read_op() {
    const Scanner::Mark start = in_.mark();
    Statement statement;
    read_head(in_, statement);
    if (statement.name == "func.call" || statement.name == "call") {
      read_call(std::move(statement));
      return false;
    }
    in_.go_to(start);
    const Meaning meaning = syntax_.read();
    const Op op = meaning.kind == Meaning::Kind::op ? meaning.op : Op::unknown;
    if (op == Op::constant || op == Op::initial) {
      read_constant(syntax_.statement);
      return false;
    }
    if (!is_branch(op) && op != Op::return_) {
      in_.fail(statement.name.data(),
               fmt::format("a sequencer cannot compute: it has only func.call, neura.constant, "
                           "neura.br, neura.cond_br and return, and this is {}",
                           statement.name));
    }
    ops_.push_back({syntax_.statement, current_block()});
    return true;
  }

  void read_constant(const Statement& statement) {
    const Attribute* given = find_attribute(statement.attributes, "value");
    if (given == nullptr || statement.result_count() != 1 || statement.result_types.size() != 1) {
      in_.fail(statement.name.data(), "a constant needs a value and one result");
    }
    const Parser::Detour detour(in_, *given);
    const char* at = in_.next();
    Graph& pool = staged_.signature;
    Value value;
    if (*at != '"') {
      value = pool.intern(in_.number().as(statement.result_types[0]));
    } else {
      const std::string_view name = in_.string();
      if (const auto argument = arguments_.find({name, 0}); argument != arguments_.end()) {
        value = argument->second;
      }
      for (uint32_t g = 0; g < pool.globals.size(); ++g) {
        if (name == fmt::format("{}{}", kArrayPrefix, g)) {
          value = pool.intern({Immediate::Kind::global, Type::pointer(), g});
        }
      }
      if (!value) in_.fail(at, fmt::format("\"{:.40}\" names no argument or array", name));
    }
    define(statement.results[0].name, 0, value);
  }

  void read_call(Statement statement) {
    const char* at = statement.name.data();
    std::string callee;
    if (statement.is_generic) {
      read_generic(in_, statement);
      const Attribute* named = find_attribute(statement.attributes, "callee");
      if (named == nullptr) in_.fail(at, "this call has no callee");
      const Parser::Detour detour(in_, *named);
      callee = in_.symbol();
    } else {
      callee = in_.symbol();
      in_.expect('(');
      read_uses(in_, statement);
      in_.expect(')');
      read_function_type(in_, statement);
    }
    in_.location();
    if (statement.result_count() != statement.result_types.size()) {
      in_.fail(at, fmt::format("this call names {}, but has {}",
                               counted(statement.result_count(), "result"),
                               statement.result_types.size()));
    }
    Staged::Call call{.stage = stage_for(callee, statement), .line = statement.line};
    for (const Definition& definition : statement.results) {
      for (uint32_t r = 0; r < definition.count; ++r) {
        call.results.push_back(staged_.new_wire(statement.result_types[call.results.size()]));
        define(definition.name, r, call.results.back());
      }
    }
    std::vector<Staged::Call>& calls = staged_.blocks.back().calls;
    ops_.push_back({std::move(statement), current_block(), calls.size()});
    calls.push_back(std::move(call));
  }

  uint32_t stage_for(const std::string& name, const Statement& call) {
    std::vector<Type> arguments;
    for (const Use& use : call.operands) arguments.push_back(use.type);
    const auto [entry, is_new] = stages_.try_emplace(name, static_cast<uint32_t>(stages_.size()));
    if (is_new) {
      Graph& graph = staged_.stages.emplace_back(Stage{Graph(staged_.signature.ops)}).graph;
      graph.name = name;
      graph.arguments = arguments;
      if (!call.result_types.empty()) {
        graph.result = call.result_types[0];
        graph.further_results.assign(call.result_types.begin() + 1, call.result_types.end());
      }
    }
    const Graph& graph = staged_.stages[entry->second].graph;
    if (!std::ranges::equal(arguments, graph.arguments, compatible) ||
        !std::ranges::equal(call.result_types, graph.results(), compatible)) {
      in_.fail(call.name.data(), fmt::format("an earlier call of {} has other types", name));
    }
    return entry->second;
  }

  Value value_of(const Use& use, Type wanted) {
    const auto found = names_.find({use.name, use.result});
    if (found == names_.end())
      in_.fail(use.name.data(), fmt::format("{} is not defined", use.name));
    const Type type = staged_.type(found->second);
    if (!compatible(type, wanted)) {
      in_.fail(use.name.data(), fmt::format("{} has type {}, where {} is needed", use.name,
                                            type.text(), wanted.text()));
    }
    return found->second;
  }

  void connect(const Read& read) {
    const Statement& statement = read.statement;
    const std::vector<Use>& uses = statement.operands;
    const std::vector<Successor>& targets = statement.successors;
    Staged::Block& block = staged_.blocks[read.block];
    if (read.call) {
      for (const Use& use : uses)
        block.calls[*read.call].arguments.push_back(value_of(use, use.type));
      return;
    }
    if (targets.empty()) {
      const Type result = staged_.signature.result;
      if (uses.size() != (result.is_none() ? 0 : 1)) {
        in_.fail(statement.name.data(), fmt::format("this return gives {}, but the function has {}",
                                                    counted(uses.size(), "value"),
                                                    result.is_none() ? "no result" : "one result"));
      }
      if (!uses.empty()) block.operand = value_of(uses[0], result);
    }
    if (targets.size() == 2) block.operand = value_of(uses.at(0), Type::boolean());
    for (size_t t = 0; t < targets.size(); ++t) {
      const std::string_view label = targets[t].label;
      if (!labels_.contains(label))
        in_.fail(label.data(), fmt::format("there is no block {}", label));
      Staged::Jump& jump = block.jumps.emplace_back(Staged::Jump{labels_[label]});
      const std::vector<Value>& parameters = staged_.blocks[jump.block].parameters;
      const size_t first = targets[t].first_operand;
      const size_t end = t + 1 < targets.size() ? targets[t + 1].first_operand : uses.size();
      if (end - first != parameters.size()) {
        in_.fail(label.data(), fmt::format("{} takes {}, but is passed {}", label,
                                           counted(parameters.size(), "value"), end - first));
      }
      for (size_t p = 0; p < parameters.size(); ++p) {
        jump.passed.push_back(value_of(uses[first + p], staged_.type(parameters[p])));
      }
    }
  }

  Parser& in_;
  Staged staged_;
  NeuraSyntax syntax_;
  Names names_;
  Names arguments_;
  std::map<std::string_view, uint32_t> labels_;
  std::map<std::string, uint32_t> stages_;
  std::vector<Read> ops_;
};

class SequencerWriter {
 public:
  SequencerWriter(const Staged& staged, std::string_view indent)
      : staged_(staged), indent_(indent) {}

  std::string run() {
    for (size_t b = 0; b < staged_.blocks.size(); ++b) {
      const Staged::Block& block = staged_.blocks[b];
      const std::string parameters = join_texts(block.parameters, [&](Value value) {
        return name(value) + ": " + staged_.type(value).text();
      });
      if (b > 0)
        body_ += fmt::format("{}^bb{}{}:\n", indent_, b,
                             parameters.empty() ? "" : '(' + parameters + ')');
      for (const Staged::Call& call : block.calls) write_call(call);
      write_end(block);
    }
    return constants_ + body_;
  }

 private:
  std::string name(Value value) {
    if (value.is_wire()) return fmt::format("%{}", value.node());
    const Immediate& immediate = staged_.signature.immediate(value);
    if (immediate.kind == Immediate::Kind::argument) {
      return fmt::format("{}{}", kArgumentPrefix, immediate.bits);
    }
    const auto [entry, is_new] = names_.try_emplace(value, fmt::format("%c{}", names_.size()));
    if (is_new) {
      const std::string text = immediate.is_number()
                                   ? typed_number_text(immediate)
                                   : fmt::format("\"{}{}\"", kArrayPrefix, immediate.bits);
      constants_ += fmt::format("{}  {} = \"neura.constant\"() <{{value = {}}}> : () -> {}\n",
                                indent_, entry->second, text, immediate.type.text());
    }
    return entry->second;
  }

  std::string names(const std::vector<Value>& values) {
    return join_texts(values, [&](Value value) { return name(value); });
  }

  std::string types(const std::vector<Value>& values) const {
    return join_texts(values, [&](Value value) { return staged_.type(value).text(); });
  }

  void write_call(const Staged::Call& call) {
    const std::string results = names(call.results);
    body_ += fmt::format(
        "{}  {}{}func.call {}({}) : ({}) -> {}\n", indent_, results, results.empty() ? "" : " = ",
        symbol_text(staged_.stages[call.stage].graph.name), names(call.arguments),
        types(call.arguments),
        call.results.size() == 1 ? types(call.results) : "(" + types(call.results) + ")");
  }

  std::string typed(const std::vector<Value>& values) {
    return values.empty() ? "" : fmt::format(" {} : {}", names(values), types(values));
  }

  void write_end(const Staged::Block& block) {
    const std::string operand = block.operand ? typed({block.operand}) : "";
    std::vector<std::string> jumps;
    for (const Staged::Jump& jump : block.jumps) {
      jumps.push_back(fmt::format("{} to ^bb{}", typed(jump.passed), jump.block));
    }
    body_ += fmt::format("{}  {}\n", indent_,
                         jumps.empty()       ? "return" + operand
                         : jumps.size() == 1 ? "neura.br" + jumps[0]
                                             : fmt::format("neura.cond_br{} then{} else{}", operand,
                                                           jumps[0], jumps[1]));
  }

  const Staged& staged_;
  std::string_view indent_;
  std::map<Value, std::string> names_;
  std::string constants_;
  std::string body_;
};

}  // namespace

Staged read_sequencer(Parser& in, const FunctionOutline& outline, Graph signature) {
  if (!signature.further_results.empty()) {
    in.fail(outline.body.at, "a function in staged form can return only one value");
  }
  return SequencerReader(in, outline, std::move(signature)).run();
}

void define_stage(Staged& staged, size_t index, Stage stage) {
  const Graph& called = staged.stages[index].graph;
  const Graph& graph = stage.graph;
  if (!std::ranges::equal(called.arguments, graph.arguments, compatible) ||
      !std::ranges::equal(called.results(), graph.results(), compatible)) {
    graph.fail(kNoNode,
               fmt::format("the stage {} has type ({}) -> ({}), but is called as ({}) -> ({})",
                           graph.name, types_text(graph.arguments), types_text(graph.results()),
                           types_text(called.arguments), types_text(called.results())));
  }
  if (!graph.globals.empty() || std::ranges::count(graph.nodes, Op::alloca_, &Node::op) != 0) {
    graph.fail(kNoNode,
               fmt::format("the stage {} has arrays of its own; the sequencer must own and "
                           "pass them",
                           graph.name));
  }
  staged.stages[index] = std::move(stage);
}

std::string sequencer_text(const Staged& staged, std::string_view indent) {
  return SequencerWriter(staged, indent).run();
}

}  // namespace graft::mlir
