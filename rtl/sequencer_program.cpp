// Staged form charges nothing for a jump or for passing a value to a block, so neither may take a
// row. Each way from one call to the next is therefore followed here, noting which value each block
// parameter stands for, and the moves are made all at once as the next call starts. Only the
// conditional branches on the way remain as rows.
//
// Registers change only at calls. So two values need different registers exactly if both are live
// after some call.
#include "rtl/control_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace graft::rtl {
namespace {

using Values = std::set<Value>;

struct Row {
  enum Kind : uint8_t { halt, branch, call, load_and_call };

  /// The first test of a branch whose register has that value chooses the next row.
  struct Test {
    uint64_t operand = 0;
    bool value = true;
    uint64_t next = 0;
  };

  Kind kind = halt;
  uint64_t operand = 0;
  uint64_t next = 0;
  std::vector<Test> tests;
  int first = 0;
  int ii = 1;
  std::vector<uint64_t> arguments;
  std::vector<std::pair<uint64_t, uint64_t>> moves;  // from, to
  std::vector<std::optional<uint64_t>> results;
};

BitString pack(Row row, const Design& design) {
  const HardwareSizes& sizes = design.parameters;
  const int name = index_bits(static_cast<size_t>(sizes.registers));
  const int pc = index_bits(static_cast<size_t>(sizes.rows));
  BitString bits;
  bits.add(row.kind, 2);
  bits.add(row.operand, name);
  bits.add(row.next, pc);
  if (row.kind == Row::branch) row.tests.resize(kBranchTests, row.tests.back());
  for (const Row::Test& test : row.tests) {
    bits.add(test.operand, name);
    bits.add(test.value, 1);
    bits.add(test.next, pc);
  }
  if (row.kind == Row::branch) {
    bits.fill_to(design.row_bits());
    return bits;
  }
  bits.add(static_cast<uint64_t>(row.first), design.first_bits());
  bits.add(static_cast<uint64_t>(row.ii - 1), design.slot_bits());
  row.arguments.resize(static_cast<size_t>(sizes.arguments));
  for (const uint64_t argument : row.arguments) bits.add(argument, name);
  const int results_at = bits.size() + sizes.moves * (2 * name + 1);
  for (const auto& [from, to] : row.moves) {
    bits.add(from, name);
    bits.add(to, name);
    bits.add(1, 1);
  }
  bits.fill_to(results_at);
  for (const std::optional<uint64_t>& result : row.results) {
    bits.add(result.value_or(0), name);
    bits.add(result.has_value(), 1);
  }
  bits.fill_to(design.row_bits());
  return bits;
}

class Compiler {
 public:
  Compiler(const Design& design, const Staged& staged, std::span<const int> iis)
      : design_(design),
        sizes_(design.parameters),
        staged_(staged),
        iis_(iis),
        words_(std::accumulate(iis.begin(), iis.end(), 0)),
        live_in_(staged.blocks.size()) {}

  SequencerProgram run() {
    if (words_ > design_.array.ctrl_mem_items)
      require("control words", "store_words", sizes_.store_words, static_cast<size_t>(words_));
    find_live_values();
    number_constants();
    assign_registers();
    row_at({}, {});
    merge_branches();
    require("calls and branches", "rows", sizes_.rows, rows_.size());
    SequencerProgram program{{}, constants_};
    for (const Row& row : rows_) program.rows.push_back(pack(row, design_));
    for (size_t row = 0; row < rows_.size(); ++row)
      program.keeps_pace &= calls_within(row, design_.array.capabilities.sequencer->switch_cycles);
    return program;
  }

 private:
  /// Before a call of a block, or after the last.
  using Point = std::pair<uint32_t, size_t>;
  /// What the parameters stand for that have got values since the last call.
  using Bindings = std::map<Value, Value>;

  void require(std::string_view what, const char* size, int has, size_t needed) const {
    if (std::cmp_less_equal(needed, has)) return;
    fail_too_small(
        staged_.signature, kNoNode,
        fmt::format("{} needs too many {} for the sequencer", staged_.signature.name, what),
        {size, has, needed});
  }

  /// Whether every way from the row comes to a call or a halt in time, at one row a cycle.
  bool calls_within(size_t row, int cycles) const {
    constexpr int kAmple = 12;  // so that the ways stay few
    if (rows_[row].kind != Row::branch) return true;
    const int left = std::min(cycles, kAmple) - 1;
    return left > 0 && calls_within(rows_[row].next, left) &&
           std::ranges::all_of(rows_[row].tests, [&](const Row::Test& test) {
             return calls_within(test.next, left);
           });
  }

  /// Each branch takes in those on its longest way, and the rows that nothing reaches then go.
  void merge_branches() {
    const std::vector<Row> single = std::exchange(rows_, {});
    std::vector<size_t> depths(single.size());
    for (size_t sweep = 0; sweep < 2 * kBranchTests; ++sweep) {
      for (size_t r = 0; r < single.size(); ++r) {
        if (single[r].kind == Row::branch)
          depths[r] = 1 + std::max(depths[single[r].next], depths[single[r].tests[0].next]);
      }
    }
    std::vector<uint64_t> kept{0};
    const auto renumber = [&](uint64_t& row) {
      if (std::ranges::count(kept, row) == 0) kept.push_back(row);
      row = static_cast<uint64_t>(std::ranges::find(kept, row) - kept.begin());
    };
    while (rows_.size() < kept.size()) {
      Row row = single[kept[rows_.size()]];
      if (row.kind == Row::branch) row = {.kind = Row::branch, .next = kept[rows_.size()]};
      while (row.kind == Row::branch && row.tests.size() < kBranchTests &&
             single[row.next].kind == Row::branch) {
        Row::Test test = single[row.next].tests[0];
        row.next = single[row.next].next;
        test.value = depths[test.next] <= depths[row.next];
        if (!test.value) std::swap(test.next, row.next);
        row.tests.push_back(test);
      }
      if (row.kind != Row::halt) renumber(row.next);
      for (Row::Test& test : row.tests) renumber(test.next);
      rows_.push_back(std::move(row));
    }
  }

  Values live_at(Point point) const {
    const Staged::Block& block = staged_.blocks[point.first];
    Values live;
    if (block.operand) live.insert(block.operand);
    for (const Staged::Jump& jump : block.jumps) {
      const std::vector<Value>& parameters = staged_.blocks[jump.block].parameters;
      for (const Value value : live_in_[jump.block]) {
        const auto parameter = std::ranges::find(parameters, value);
        live.insert(parameter == parameters.end() ? value
                                                  : jump.passed[parameter - parameters.begin()]);
      }
    }
    for (size_t c = block.calls.size(); c-- > point.second;) {
      for (const Value result : block.calls[c].results) live.erase(result);
      live.insert(block.calls[c].arguments.begin(), block.calls[c].arguments.end());
    }
    return live;
  }

  void find_live_values() {
    for (bool grown = true; std::exchange(grown, false);) {
      for (auto block = static_cast<uint32_t>(live_in_.size()); block-- > 0;) {
        const Values live = live_at({block, 0});
        grown |= live != live_in_[block];
        live_in_[block] = live;
      }
    }
  }

  /// Nothing defines an immediate, so all that are used are live at the entry.
  void number_constants() {
    for (const Value value : live_in_[0]) {
      assert(value.is_immediate());
      const Constant constant = Constant::of(staged_.signature.immediate(value), staged_.signature);
      registers_[value] =
          static_cast<uint64_t>(std::ranges::find(constants_, constant) - constants_.begin());
      if (registers_[value] == constants_.size()) constants_.push_back(constant);
    }
  }

  /// The wires that jumps pass to this one or from it. Sharing their register saves a move.
  Values related_to(Value value) const {
    Values related{value};
    for (size_t before = 0; before < related.size();) {
      before = related.size();
      for (const Staged::Block& block : staged_.blocks) {
        for (const Staged::Jump& jump : block.jumps) {
          for (size_t p = 0; p < jump.passed.size(); ++p) {
            const Value from = jump.passed[p];
            const Value to = staged_.blocks[jump.block].parameters[p];
            if (from.is_wire() && (related.contains(from) || related.contains(to)))
              related.insert({from, to});
          }
        }
      }
    }
    return related;
  }

  void assign_registers() {
    std::map<Value, Values> rivals;
    for (uint32_t block = 0; block < staged_.blocks.size(); ++block) {
      for (size_t after = 1; after <= staged_.blocks[block].calls.size(); ++after) {
        const Values live = live_at({block, after});
        for (const Value value : live) rivals[value].insert(live.begin(), live.end());
      }
    }
    size_t needed = constants_.size();
    for (const auto& [value, others] : rivals) {
      if (!value.is_wire()) continue;
      std::set<uint64_t> taken;
      for (const Value other : others) {
        if (registers_.contains(other)) taken.insert(registers_[other]);
      }
      uint64_t free = constants_.size();
      while (taken.contains(free)) ++free;
      for (const Value other : related_to(value)) {
        const auto known = registers_.find(other);
        if (known != registers_.end() && !taken.contains(known->second)) free = known->second;
      }
      registers_[value] = free;
      needed = std::max<size_t>(needed, free + 1);
    }
    require("registers", "registers", sizes_.registers, needed);
  }

  static Value resolve(Value value, const Bindings& bindings) {
    const auto found = bindings.find(value);
    return found == bindings.end() ? value : found->second;
  }

  void follow(const Staged::Jump& jump, Point& point, Bindings& bindings) const {
    Bindings after;
    const std::vector<Value>& parameters = staged_.blocks[jump.block].parameters;
    for (const Value value : live_in_[jump.block]) {
      const auto parameter = std::ranges::find(parameters, value);
      const Value source = resolve(
          parameter == parameters.end() ? value : jump.passed[parameter - parameters.begin()],
          bindings);
      if (source != value) after[value] = source;
    }
    point = {jump.block, 0};
    bindings = after;
  }

  /// The jump at the point, unless a call or a test of a register comes first.
  const Staged::Jump* certain_jump(Point point, const Bindings& bindings) const {
    const Staged::Block& block = staged_.blocks[point.first];
    if (point.second < block.calls.size() || block.jumps.empty()) return nullptr;
    if (block.jumps.size() == 1) return block.jumps.data();
    const Value condition = resolve(block.operand, bindings);
    if (condition.is_wire() || !staged_.signature.immediate(condition).is_number()) return nullptr;
    return &block.jumps[staged_.signature.immediate(condition).bits != 0 ? 0 : 1];
  }

  uint64_t row_at(Point point, Bindings bindings) {
    std::set<std::pair<Point, Bindings>> passed;
    while (const Staged::Jump* jump = certain_jump(point, bindings)) {
      if (!passed.emplace(point, bindings).second) {
        staged_.signature.fail(kNoNode,
                               staged_.signature.name + " has an endless loop without a call");
      }
      follow(*jump, point, bindings);
    }
    const auto [entry, fresh] = known_.try_emplace({point, bindings}, rows_.size());
    if (!fresh) return entry->second;
    if (rows_.size() == kBranchTests * static_cast<size_t>(sizes_.rows))
      require("calls and branches", "rows", sizes_.rows, rows_.size());
    rows_.emplace_back();
    const bool calls = point.second < staged_.blocks[point.first].calls.size();
    const Row row = calls ? call_row(point, bindings) : last_row(point, bindings);
    rows_[entry->second] = row;
    return entry->second;
  }

  Row last_row(Point point, const Bindings& bindings) {
    const Staged::Block& block = staged_.blocks[point.first];
    Row row{block.jumps.empty() ? Row::halt : Row::branch};
    if (block.operand) row.operand = registers_.at(resolve(block.operand, bindings));
    for (size_t side = 0; side < block.jumps.size(); ++side) {
      Bindings after = bindings;
      follow(block.jumps[side], point, after);
      const uint64_t next = row_at(point, after);
      side == 0 ? row.tests.push_back({row.operand, true, next}) : void(row.next = next);
    }
    return row;
  }

  Row call_row(Point point, const Bindings& bindings) {
    const Staged::Call& call = staged_.blocks[point.first].calls[point.second];
    const Point after{point.first, point.second + 1};
    const Values live = live_at(after);
    Row row{words_ <= design_.array.ctrl_mem_items ? Row::call : Row::load_and_call};
    for (uint32_t earlier = 0; earlier < call.stage; ++earlier) row.first += iis_[earlier];
    row.ii = iis_[call.stage];
    for (const Value argument : call.arguments)
      row.arguments.push_back(registers_.at(resolve(argument, bindings)));
    for (const auto& [parameter, source] : bindings) {
      if (!live.contains(parameter) || registers_.at(parameter) == registers_.at(source)) continue;
      row.moves.emplace_back(registers_.at(source), registers_.at(parameter));
    }
    for (const Value result : call.results) {
      row.results.push_back(live.contains(result) ? std::optional(registers_.at(result))
                                                  : std::nullopt);
    }
    require("arguments of a stage", "arguments", sizes_.arguments, row.arguments.size());
    require("results of a stage", "results", sizes_.results, row.results.size());
    require("moves before a call", "moves", sizes_.moves, row.moves.size());
    row.next = row_at(after, {});
    return row;
  }

  const Design& design_;
  const HardwareSizes& sizes_;
  const Staged& staged_;
  std::span<const int> iis_;
  int words_;
  std::vector<Values> live_in_;  // of each block, with its own parameters
  std::vector<Constant> constants_;
  std::map<Value, uint64_t> registers_;
  std::vector<Row> rows_;
  std::map<std::pair<Point, Bindings>, uint64_t> known_;
};

}  // namespace

SequencerProgram compile_sequencer(const Design& design, const Staged& staged,
                                   std::span<const int> iis) {
  return Compiler(design, staged, iis).run();
}

SequencerProgram single_call(const Design& design, int ii) {
  return {
      {pack({.kind = Row::call, .next = 1, .ii = ii, .results = {0}}, design), pack({}, design)}};
}

}  // namespace graft::rtl
