#include "dialect/body_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "dialect/address_reader.h"
#include "dialect/dialect.h"
#include "dialect/line_memo.h"
#include "dialect/mapping_text.h"
#include "dialect/neura_syntax.h"
#include "dialect/op_reader.h"
#include "engine/graph/loop_control.h"
#include "support/huge_pages.h"
#include "support/text.h"

namespace graft::mlir {
namespace {

constexpr size_t kSampleNodes = 4096;  // after these, the size of the graph is estimated

bool is_indexed(Op op) { return op == Op::load_indexed || op == Op::store_indexed; }

/// The form of a function that does not state it. Neura gives control flow predicated types too,
/// one pass before it turns it into dataflow, and its tests have dataflow ops on plain types.
Form guess_form(Parser& in, const OpTable& ops) {
  const Parser::Detour detour(in, in.position());
  NeuraSyntax syntax(in, ops);
  in.saw_predicated_type = false;
  bool saw_dataflow_op = false;
  while (in.peek() != '}') {
    if (in.peek() == '^') return Form::control_flow;
    const Op op = syntax.read().op;
    if (is_branch(op)) return Form::control_flow;
    saw_dataflow_op |= !belongs_to(op, Form::control_flow) && belongs_to(op, Form::predicate);
  }
  return in.saw_predicated_type || saw_dataflow_op ? Form::predicate : Form::control_flow;
}

/// Whether `from` needs the value of `goal` within one round.
bool depends_on(const Graph& graph, NodeId from, NodeId goal) {
  std::vector<bool> seen(graph.size());
  for (std::vector<NodeId> stack{from}; !stack.empty();) {
    const NodeId id = stack.back();
    stack.pop_back();
    if (id == goal) return true;
    if (seen[id] || graph[id].op == Op::prev) continue;
    seen[id] = true;
    for (const Value operand : graph.operands(id)) {
      if (operand.is_wire()) stack.push_back(operand.node());
    }
  }
  return false;
}

class BodyReader {
 public:
  BodyReader(Parser& in, Function& function, const ReadOptions& options)
      : in_(in),
        options_(options),
        fused_patterns_(function.fused_patterns),
        graph_(function.graph),
        header_(function.header),
        addresses_(in, function, options),
        syntax_(in, *graph_.ops),
        statement_(syntax_.statement),
        ops_(in, statement_, names_, graph_,
             [this](const char* at, const std::string& symbol) {
               return addresses_.global(at, symbol);
             }),
        memo_(in, names_, graph_),
        start_(in.position()) {
    if (function.mapping) routes_.emplace(in, graph_, *function.mapping);
  }

  void run(const FunctionOutline& outline) {
    syntax_.knows_steering = graph_.form != Form::control_flow;
    syntax_.knows_leftovers = options_.reads_leftovers && graph_.form != Form::steering && !routes_;
    for (uint32_t i = 0; i < outline.parameters.size(); ++i) {
      const std::string_view name = outline.parameters[i].name;
      if (!name.empty()) define(name, {graph_.argument(i)});
    }
    if (graph_.form == Form::control_flow) graph_.add(Op::block, {}, {}, in_.line());
    memo_.read_all([&] {
      if (in_.peek() == '^') {
        read_block();
      } else if (!recall_op()) {
        read_op();
      }
      if (graph_.nodes.capacity() == kSampleNodes) reserve_nodes();
    });
    require_terminator();
    in_.expect('}');
    graph_.older_dialect |= syntax_.saw_older_spelling;
    resolve_later_uses();
    for (const NodeId id : indexed_) check_memref_access(graph_, id);
    resolve_targets();
    attach_feeds();
    if (routes_) routes_->finish();
    addresses_.finish();
  }

 private:
  /// By name and number of the result.
  using Scope = std::map<std::pair<std::string_view, uint32_t>, Binding>;

  /// An operand that is a value or a label.
  struct Reference {
    NodeId user;
    uint32_t place;
    Use use;
  };
  struct Target {
    Reference reference;
    size_t passed;
  };
  struct Feed {
    Use value;
    Use reserve;
    uint32_t move;
    uint32_t kept;
    Binding source;  // no value if it is defined later, as `prev` may be
    Value prev;
  };

  [[noreturn]] void fail(std::string_view message) const { fail_op(in_, statement_, message); }

  void reserve_nodes() {
    const size_t bytes_per_node = in_.since(start_).size() / graph_.size() + 1;
    const size_t expected = 2 * kSampleNodes + in_.bytes_left() / bytes_per_node;
    names_.reserve(expected + expected / 8);
    const size_t times = expected / graph_.size() * 3 / 2;  // later locations have more digits
    header_.op_locations.reserve(times);
    graph_.kept.reserve(times * graph_.kept.size());
    graph_.nodes.reserve(expected);
    prefer_huge_pages(graph_.nodes.data(), graph_.nodes.capacity() * sizeof(Node));
  }

  void define(std::string_view name, Binding binding) {
    const bool is_new = scopes_.size() > 1
                            ? scopes_.back().try_emplace({name, 0}, binding).second
                            : find_scoped({name}) == nullptr && names_.add(name, binding);
    if (!is_new) in_.defined_twice(name);
  }

  const Binding* find_scoped(const Use& use) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      const auto found = scope->find({use.name, use.result});
      if (found != scope->end()) return &found->second;
    }
    return nullptr;
  }

  void read_block() {
    if (graph_.form != Form::control_flow) {
      in_.fail(in_.position(), fmt::format("{} form has only one block", form_name(graph_.form)));
    }
    require_terminator();
    const Label label = read_label(in_);
    if (!blocks_.emplace(label.name, graph_.add(Op::block, {}, {}, label.line).node()).second) {
      in_.defined_twice(label.name);
    }
    for (const Use& argument : label.arguments) {
      define(argument.name, {graph_.add(Op::block_argument, argument.type, {}, label.line)});
    }
  }

  bool block_has_ended() const {
    return graph_.form == Form::control_flow && is_terminator(graph_.nodes.back().op);
  }

  void require_terminator() {
    if (graph_.form != Form::control_flow || block_has_ended()) return;
    in_.fail(in_.position(), "the block before this does not end with a branch or a return");
  }

  bool recall_op() {
    if (routes_ || has_yielded_ || block_has_ended()) return false;
    if (graph_.size() > 0 && graph_.nodes.back().line == in_.line()) return false;
    const std::optional<Node> node = memo_.recall();
    if (!node) return false;
    if (is_indexed(node->op)) indexed_.push_back(graph_.size());
    if (!memo_.result().empty()) define(memo_.result(), {Value::wire(graph_.size())});
    if (!memo_.location().empty()) header_.op_locations.add(node->line, memo_.location());
    graph_.nodes.push_back(*node);
    return true;
  }

  void read_op() {
    const Meaning meaning = syntax_.read();
    std::string_view& location = syntax_.statement.location;
    if (meaning.kind == Meaning::Kind::op && !location.empty() &&
        location.data() == memo_.location().data()) {
      header_.op_locations.add(statement_.line, std::exchange(location, {}));
    } else if (!memo_.location().empty()) {
      memo_.forget_line();  // what looked like a location is a comment, or another op's
    }
    add_statement(meaning);
    memo_.forget_line();
  }

  void add_statement(Meaning meaning) {
    if (meaning.op == Op::constant && graph_.form == Form::steering) meaning.op = Op::initial;
    const bool is_move = meaning.kind == Meaning::Kind::data_mov ||
                         meaning.kind == Meaning::Kind::ctrl_mov ||
                         meaning.kind == Meaning::Kind::yield;
    if (!belongs_to(is_move && !meaning.is_leftover ? Op::prev : meaning.op, graph_.form)) {
      fail(fmt::format("does not belong in {} form", form_name(graph_.form)));
    }
    if (block_has_ended()) fail("comes after the end of its block");
    if (has_yielded_) fail("comes after neura.yield, which ends the graph");
    if (statement_.operands.size() > Node::kMaxOperands - 2) fail("has too many operands");
    const size_t results = statement_.result_count();
    if (results != statement_.result_types.size() && syntax_.custom_text.empty()) {
      fail(fmt::format("has {}, but {}", counted(statement_.result_types.size(), "result type"),
                       counted(results, "result")));
    }
    if (meaning.kind == Meaning::Kind::data_mov) return read_data_mov();
    if (meaning.kind == Meaning::Kind::ctrl_mov) return read_ctrl_mov();
    if (meaning.kind == Meaning::Kind::fused_op) return read_fused_op();
    if (meaning.kind == Meaning::Kind::undefined) return read_undefined();
    if (meaning.kind == Meaning::Kind::yield) {
      has_yielded_ = true;
      header_.yield = graph_.kept[ops_.keep_all(Op::dead)];
      return require_counts(0, 0);
    }
    NodeId id = is_branch(meaning.op) ? add_branch(meaning.op) : add_op(meaning.op);
    const bool is_strided = meaning.op == Op::gep && addresses_.note_strides(statement_, id);
    if (id + 1 == graph_.size() && scopes_.size() == 1 && !is_strided) {
      memo_.remember(statement_, ops_, graph_[id]);
    }
    for (const Definition& result : statement_.results) {
      define(result.name, {Value::wire(id), result.count});
      id += result.count;
    }
  }

  /// Takes the ops of the region into the graph. Its results become names for values there.
  void read_fused_op() {
    if (routes_) fail("has a tile of its own only in Neura; give the graph unmapped");
    const Statement fused = statement_;
    const Parser::Detour detour(in_, in_.position());
    in_.go_to(syntax_.region);
    in_.expect('(');
    in_.expect('{');
    const Label entry = in_.peek() == '^' ? read_label(in_) : Label();
    if (entry.arguments.size() != fused.operands.size()) {
      fail("needs an argument of its region for each operand");
    }
    Scope arguments;
    for (size_t i = 0; i < fused.operands.size(); ++i) {
      arguments[{entry.arguments[i].name, 0}] = {require(fused.operands[i]).value};
    }
    scopes_.push_back(std::move(arguments));
    const NodeId first = graph_.size();
    const size_t later_uses = later_.size();
    std::vector<Value> results;
    while (in_.peek() != '}') {
      const Meaning meaning = syntax_.read();
      if (meaning.kind == Meaning::Kind::yield) {
        for (const Use& use : statement_.operands) results.push_back(require(use).value);
        break;
      }
      if (is_terminator(meaning.op) || meaning.kind == Meaning::Kind::ctrl_mov) {
        fail("cannot stand in a fused op");
      }
      add_statement(meaning);
      if (later_.size() > later_uses) require(later_[later_uses].use);
    }
    in_.expect('}');
    scopes_.pop_back();
    name_fused_results(fused, results);
    const Attribute* name = find_attribute(fused.attributes, "pattern_name");
    if (scopes_.size() == 1) {
      note_fused_pattern(graph_, first, results, name != nullptr ? in_.string_value(*name) : "op",
                         fused_patterns_);
    }
  }

  void name_fused_results(const Statement& fused, std::span<const Value> results) {
    const auto has_type = [&](Value value, Type type) {
      return compatible(graph_.type(value), type);
    };
    if (!std::ranges::equal(results, fused.result_types, has_type)) {
      in_.fail(fused.name.data(), "the results of this fused op are not what its region yields");
    }
    for (const Definition& result : fused.results) {
      if (scopes_.back().contains({result.name, 0}) || names_.find(result.name) != nullptr) {
        in_.defined_twice(result.name);
      }
      for (uint32_t i = 0; i < result.count; ++i) scopes_.back()[{result.name, i}] = {results[i]};
      results = results.subspan(result.count);
    }
  }

  /// Any value will do for one that LLVM leaves undefined.
  void read_undefined() {
    require_counts(0, 1);
    const Type type = statement_.result_types[0];
    if (!type.is_number()) fail("must be a number here");
    const Value zero = graph_.intern(Immediate::of_boolean(false).as(type));
    define(statement_.results[0].name, {graph_.add(Op::constant, type, {zero}, statement_.line)});
  }

  void require_counts(size_t operands, size_t results) const {
    if (statement_.operands.size() == operands && statement_.result_count() == results) return;
    fail(fmt::format("takes {} and has {}", counted(operands, "operand"),
                     counted(results, "result")));
  }

  /// The value of a use, with its type checked; no value if the name is not yet defined.
  Binding look_up(const Use& use) {
    const Binding* scoped = find_scoped(use);
    const Binding* found = scoped != nullptr ? scoped : names_.find(use.name);
    if (found == nullptr) return {};
    Binding binding = *found;
    const uint32_t result = scoped != nullptr ? 0 : use.result;
    if (result >= binding.count) {
      in_.fail(use.name.data(),
               fmt::format("{} has only {}", use.name, counted(binding.count, "result")));
    }
    if (result > 0) binding.value = Value::wire(binding.value.node() + result);
    const Type type = graph_.type(binding.value);
    if (type != use.type && !use.type.is_none() && !compatible(type, use.type)) {
      if (type != OpReader::open_type() || !binding.value.is_wire()) {
        in_.fail(use.name.data(), fmt::format("{} is {}, but is used as {}", use.name, type.text(),
                                              use.type.text()));
      }
      graph_[binding.value.node()].type = use.type;
    }
    if (binding.value.is_immediate() && graph_.form == Form::steering) {
      binding.value = token_of(binding.value);
    }
    return binding;
  }

  Binding require(const Use& use) {
    const Binding binding = look_up(use);
    if (!binding.value) in_.fail(use.name.data(), fmt::format("{} is not defined", use.name));
    return binding;
  }

  /// In steering form an argument is one token, unlike a folded operand.
  Value token_of(Value argument) {
    Value& token = tokens_[argument.bits()];
    if (!token) token = graph_.add(Op::initial, graph_.type(argument), {argument}, statement_.line);
    return token;
  }

  NodeId add_op(Op op) {
    if (op == Op::prev) require_counts(0, 1);
    wires_.clear();
    moves_.clear();
    for (const Use& use : statement_.operands) {
      const Binding binding = look_up(use);
      wires_.push_back(binding.value);
      if (routes_) moves_.push_back(binding.move);
    }
    const NodeId id =
        op == Op::unknown ? ops_.add_unknown(wires_, syntax_.custom_text) : ops_.add(op, wires_);
    for (size_t i = 0; i < wires_.size(); ++i) {
      if (!wires_[i]) later_.push_back({id, ops_.place_of(i), statement_.operands[i]});
    }
    if (is_indexed(op)) indexed_.push_back(id);
    graph_[id].runs_once = parent_says_once(graph_, id) ? 1 : 0;
    graph_.older_dialect |= op == Op::return_ && graph_.form != Form::control_flow;
    if (routes_ && op != Op::prev) place(id);
    return id;
  }

  NodeId add_branch(Op op) {
    if (!statement_.results.empty()) fail("has no results");
    if (op == Op::cond_br && !statement_.operands[0].type.is_boolean()) {
      fail(fmt::format("needs i1 as its condition, not {}", statement_.operands[0].type.text()));
    }
    const NodeId id = graph_.size();
    const auto& successors = statement_.successors;
    wires_.clear();
    for (size_t i = 0, next = 0; i <= statement_.operands.size(); ++i) {
      for (; next < successors.size() && successors[next].first_operand == i; ++next) {
        const size_t end = next + 1 < successors.size() ? successors[next + 1].first_operand
                                                        : statement_.operands.size();
        const auto place = static_cast<uint32_t>(wires_.size());
        targets_.push_back({{id, place, {successors[next].label}}, end - i});
        wires_.emplace_back();
      }
      if (i == statement_.operands.size()) break;
      later_.push_back({id, static_cast<uint32_t>(wires_.size()), statement_.operands[i]});
      wires_.emplace_back();
    }
    graph_.add(op, {}, wires_, statement_.line);
    graph_[id].kept = ops_.keep_all(op) & Node::kMaxKept;
    return id;
  }

  void read_data_mov() {
    require_counts(1, 1);
    const Use& use = statement_.operands[0];
    if (!compatible(use.type, statement_.result_types[0])) fail("cannot change a type");
    Binding binding = look_up(use);
    if (!binding.value) {
      // This stands in until the end of the function shows which fault it is.
      binding.value = graph_.add(Op::phi, use.type, {Value()}, statement_.line);
      later_.push_back({binding.value.node(), 0, use});
    }
    if (routes_ && (binding.move != kNoMove || graph_.op(binding.value) == Op::prev)) {
      fail("must take its value straight from the op that makes it");
    }
    ops_.refuse_unknown_attributes();
    define(statement_.results[0].name, {binding.value, 1, read_move()});
  }

  void read_ctrl_mov() {
    require_counts(2, 0);
    const Use& reserve = statement_.operands[1];
    if (!compatible(statement_.operands[0].type, reserve.type)) fail("cannot change a type");
    feeds_.push_back({statement_.operands[0], reserve, read_move(), ops_.keep_all(Op::prev),
                      look_up(statement_.operands[0]), look_up(reserve).value});
  }

  uint32_t read_move() { return routes_ ? routes_->read_move(statement_) : kNoMove; }

  void place(NodeId id) {
    routes_->place(statement_, id);
    for (size_t i = 0; i < moves_.size(); ++i)
      routes_->add_arrival(id, ops_.place_of(i), moves_[i]);
  }

  void resolve_later_uses() {
    for (const Reference& later : later_) {
      const Value value = require(later.use).value;
      graph_.operands(later.user)[later.place] = value;
    }
    if (graph_.form == Form::control_flow || later_.empty()) return;
    const auto& [user, place, use] = later_[0];
    const Value value = graph_.operand(user, place);
    in_.fail(use.name.data(),
             value.is_wire() && depends_on(graph_, value.node(), user)
                 ? fmt::format("{} closes a cycle without a reserve; a value reaches an earlier op "
                               "only through neura.reserve and neura.ctrl_mov",
                               use.name)
                 : fmt::format("{} is used before it is defined", use.name));
  }

  void resolve_targets() {
    for (const auto& [reference, passed] : targets_) {
      const std::string_view label = reference.use.name;
      const auto found = blocks_.find(label);
      if (found == blocks_.end()) {
        in_.fail(label.data(), fmt::format("there is no block {} to branch to", label));
      }
      const NodeId block = found->second;
      size_t taken = 0;
      while (graph_.nodes[block + 1 + taken].op == Op::block_argument) ++taken;
      if (taken != passed) {
        in_.fail(label.data(), fmt::format("{} takes {}, but is passed {}", label,
                                           counted(taken, "argument"), passed));
      }
      const auto operands = graph_.operands(reference.user).subspan(reference.place);
      operands[0] = Value::wire(block);
      for (uint32_t i = 1; i <= passed; ++i) {
        if (compatible(graph_.type(operands[i]), graph_[block + i].type)) continue;
        in_.fail(label.data(),
                 fmt::format("argument {} of {} is {}, but is passed {}", i - 1, label,
                             graph_[block + i].type.text(), graph_.type(operands[i]).text()));
      }
    }
  }

  void attach_feeds() {
    for (Feed& feed : feeds_) {
      if (!feed.prev) feed.prev = require(feed.reserve).value;
      if (graph_.op(feed.prev) != Op::prev) {
        in_.fail(feed.reserve.name.data(),
                 fmt::format("a ctrl_mov must go to a reserve, and {} is none", feed.reserve.name));
      }
      keep_feed_text(feed);
    }
    if (!std::ranges::is_sorted(feeds_, {}, &Feed::prev))
      std::ranges::stable_sort(feeds_, {}, &Feed::prev);
    for (auto feed = feeds_.begin(); feed != feeds_.end();) {
      const NodeId prev = feed->prev.node();
      wires_.clear();
      for (; feed != feeds_.end() && feed->prev.node() == prev; ++feed) {
        const Binding binding = feed->source.value ? feed->source : require(feed->value);
        if (routes_ && (binding.move != kNoMove || graph_.op(binding.value) == Op::prev)) {
          in_.fail(feed->value.name.data(),
                   "a ctrl_mov must take its value straight from the op that makes it");
        }
        wires_.push_back(binding.value);
        if (routes_) routes_->add_feed(prev, feed->move);
      }
      graph_.set_operands(prev, wires_);
    }
  }

  /// The ctrl_movs of one reserve are written with the attributes of the first that had any.
  void keep_feed_text(const Feed& feed) {
    Node& prev = graph_[feed.prev.node()];
    if (feed.kept == 0 || graph_.kept[prev.kept].feeds != 0) return;
    KeptText kept = graph_.kept[prev.kept];
    kept.op = Op::prev;
    kept.feeds = feed.kept;
    if (graph_.kept.size() > Node::kMaxKept)
      graph_.fail(feed.prev.node(), "too many different locations");
    prev.kept = graph_.kept.size() & Node::kMaxKept;
    graph_.kept.push_back(std::move(kept));
  }

  Parser& in_;
  const ReadOptions& options_;
  std::vector<FusedPattern>& fused_patterns_;
  Graph& graph_;
  KeptHeader& header_;
  AddressReader addresses_;
  std::optional<RouteReader> routes_;  // only of a function that has a mapping
  NeuraSyntax syntax_;
  const Statement& statement_;
  ValueNames names_;
  OpReader ops_;
  LineMemo memo_;
  const char* start_;
  bool has_yielded_ = false;
  /// The results of fused ops, and then the names in each open region.
  std::vector<Scope> scopes_{1};

  std::vector<Value> wires_;     // of the current statement
  std::vector<uint32_t> moves_;  // that its wires came through
  std::unordered_map<std::string_view, NodeId> blocks_;
  std::unordered_map<uint32_t, Value> tokens_;
  std::vector<Reference> later_;
  std::vector<NodeId> indexed_;
  std::vector<Target> targets_;
  std::vector<Feed> feeds_;
};

}  // namespace

void read_body(Parser& in, const FunctionOutline& outline, bool form_is_stated,
               const ReadOptions& options, Function& function) {
  in.go_to(outline.body);
  if (!form_is_stated) function.graph.form = guess_form(in, *function.graph.ops);
  BodyReader(in, function, options).run(outline);
}

}  // namespace graft::mlir
