#include "rtl/unit.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "rtl/wire_domain.h"

namespace graft::rtl {
namespace {

using Input = BodyStep::Input;
using Kind = Setting::Kind;

constexpr const char* kLowBit = "1'b0";
constexpr const char* kTrue = "1'b1";

/// A value and its validity.
struct Token {
  std::string data;
  std::string valid;
  int stage = 0;  // the cycles since the issue
};

std::string all_valid(std::span<const Token> tokens) {
  std::vector<std::string> terms;
  for (const Token& token : tokens) {
    if (token.valid != kTrue) terms.push_back(token.valid);
  }
  return terms.empty() ? kTrue : fmt::format("{}", fmt::join(terms, " && "));
}

Token the_valid_one(std::span<const Token> tokens) {
  if (tokens.empty()) return {"'0", kLowBit};
  if (tokens.size() == 1) return tokens[0];
  const Token rest = the_valid_one(tokens.subspan(1));
  return {fmt::format("{} ? {} : {}", tokens[0].valid, tokens[0].data, rest.data),
          fmt::format("{} || {}", tokens[0].valid, rest.valid)};
}

/// Brings the results of a unit's ops to its outputs, each in the last cycle of its latency.
class ResultWays {
 public:
  ResultWays(Datapath& datapath, int width, int op_bits)
      : datapath_(datapath), width_(width), op_bits_(op_bits) {}

  void add(size_t result, const Token& token, int op, int latency) {
    std::map<std::string, Token>& ways = ways_[result];
    if (token.stage > 0) {
      const std::string is_issued = fmt::format("issue && op == {}", literal(op_bits_, op));
      const Token issued = delayed({kLowBit, is_issued}, 1, token.stage);
      const Token own{token.data, fmt::format("({} && {})", issued.valid, token.valid)};
      ways[fmt::format("op{}", op)] = delayed(own, width_, latency - 1 - token.stage);
      return;
    }
    // Ops that are done at once, and then wait equally long, share the registers.
    const std::string name = fmt::format("result{}_in_{}", result, latency);
    datapath_.drive({name, width_}, token.data);
    datapath_.drive({name + "_valid", 1, kLowBit}, fmt::format("issue && {}", token.valid));
    if (!ways.contains(name)) ways[name] = delayed({name, name + "_valid"}, width_, latency - 1);
  }

  void join() {
    for (const auto& [result, ways] : ways_) {
      std::vector<Token> tokens;
      for (const auto& way : ways) tokens.push_back(way.second);
      const Token joined = the_valid_one(tokens);
      datapath_.define({fmt::format("result{}", result), width_}, joined.data);
      datapath_.define({fmt::format("result{}_valid", result)}, joined.valid);
    }
  }

 private:
  Token delayed(const Token& token, int bits, int cycles) {
    if (cycles == 0) return token;
    const Cell delay{"graft_delay",
                     {{"WIDTH", std::to_string(bits)}, {"CYCLES", std::to_string(cycles)}},
                     {{"clk"}, {"clear"}, {"advance"}, {"a", bits}, {"a_valid"}},
                     {{"y", bits}, {"y_valid"}}};
    const std::string cell = datapath_.add(delay, {{"a", token.data}, {"a_valid", token.valid}});
    return {cell + 'y', cell + "y_valid"};
  }

  Datapath& datapath_;
  int width_;
  int op_bits_;
  std::map<size_t, std::map<std::string, Token>> ways_;  // of each result
};

std::string is_true(const Token& token) {
  return fmt::format("{} && {}", token.valid, resized(1, token.data));
}

/// Whether the step's low bits depend only on the low bits of this operand.
bool ignores_extension(Op op, size_t operand) {
  return op == Op::add || op == Op::sub || op == Op::mul ||
         (op >= Op::shl && op <= Op::lshr && operand == 1);
}

/// The Conversion of a cast in a body, if its word and its stated type settle that.
std::optional<int> conversion_of(const BodyStep& step) {
  const Input& word = step.inputs[1];
  if (step.type.is_none() || word.kind != Input::Kind::literal) return std::nullopt;
  const std::string_view text = word.literal.keyword().text();
  const bool from_float = text.starts_with('f') || text == "extf" || text == "truncf";
  Graph graph;
  graph.arguments = {from_float ? Type::floating(32) : Type::integer(32)};
  graph.add(Op::cast, step.type, {graph.argument(0), graph.keyword(text)});
  return operation_of(graph, 0).variant;
}

}  // namespace

/// Adds one op to a unit, as one mode. An op without a body is its own only step.
class UnitGenerator::OpBuilder {
 public:
  OpBuilder(UnitGenerator& generator, Datapath& datapath, Unit& unit, ResultWays& ways, Op op)
      : generator_(generator),
        ops_(generator.ops_),
        options_(generator.options_),
        datapath_(datapath),
        unit_(unit),
        ways_(ways),
        info_(ops_[op]),
        made_{op},
        width_(options_.parameters.width),
        address_bits_(options_.parameters.address_bits),
        body_(info_.body) {}

  UnitOp build() {
    BodyStep itself{made_.op};
    for (size_t i = 0; i < operand_count(); ++i) {
      itself.inputs.push_back({Input::Kind::parameter, static_cast<uint32_t>(i)});
      lanes_.push_back(made_.operands);
      if (info_.slot(i).sort == Sort::attribute) continue;
      ++made_.operands;
      if (info_.slot(i).folds) made_.immediates = made_.operands;
    }
    if (body_.empty()) body_ = {itself};
    if (info_.body.empty() && made_.op == Op::loop_control) {
      body_.push_back({Op::result, {{Input::Kind::step, 0}}});
    }
    const int latency = options_.latencies.of(ops_, made_.op);
    plans_ = plan_steps(ops_, body_, width_, latency, options_.latencies.scratchpad.has_value());
    if (plans_.empty()) refuse("the data of a load come only in the cycle after its address");
    sizes_.resize(lanes_.size() + body_.size());
    for (step_ = 0; step_ < body_.size(); ++step_) {
      const Token token = build_step();
      const Token wires = output_of(step_);
      // Saying that the upper bits are copies lets synthesis drop their logic.
      const int bits = plans_[step_].bits;
      const std::string whole =
          datapath_.define({wires.data + (bits < width_ ? "_whole" : ""), width_}, token.data);
      datapath_.define({wires.data, width_},
                       resized(width_, fmt::format("$signed({}[{}:0])", whole, bits - 1)));
      datapath_.define({wires.valid}, token.valid);
    }
    for (size_t r = 0; info_.result != Sort::none && r < info_.results; ++r) {
      const Token token = output_of(info_.output(r));
      ways_.add(r, token, static_cast<int>(unit_.ops.size()), latency);
    }
    unit_.memory_ports = std::max(unit_.memory_ports, ports_);
    return made_;
  }

 private:
  const BodyStep& step() const { return body_[step_]; }
  Sort sort(size_t operand) const { return ops_[step().op].slot(operand).sort; }

  size_t operand_count() const {
    if (!info_.variadic) return info_.slots.size();
    if (made_.op == Op::phi) return static_cast<size_t>(options_.phi_inputs);
    if (is_return(made_.op)) return static_cast<size_t>(options_.returned_values);
    return info_.min_operands() + static_cast<size_t>(options_.parameters.indices);
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(fmt::format("cannot build the op {} as hardware: {}", info_.name, why));
  }

  Token output_of(size_t index) const {
    const std::string name = info_.body.empty() && index == 0
                                 ? fmt::format("{}_value", info_.name)
                                 : fmt::format("{}_step{}", info_.name, index);
    return {name, name + "_valid", plans_[index].last_stage};
  }

  int stage() const { return plans_[step_].first_stage; }

  /// What the expression was so many cycles ago.
  std::string delayed(const std::string& expression, int bits, int cycles) {
    if (cycles == 0 || expression == kTrue) return expression;
    const Cell pipe{"graft_pipe",
                    {{"BITS", std::to_string(bits)}, {"CYCLES", std::to_string(cycles)}},
                    {{"clk"}, {"advance"}, {"a", bits}},
                    {{"y", bits}}};
    return datapath_.add(pipe, {{"a", expression}}) + 'y';
  }

  /// The control word is there only in the cycle of the issue.
  std::string in_stage(const std::string& expression, int bits) {
    return delayed(expression, bits,
                   expression.find("settings") != std::string::npos ? stage() : 0);
  }

  std::string setting(Kind kind, int bits, uint32_t dimension = 0) {
    made_.settings.push_back({kind, step_, bits, dimension});
    setting_bits_ += bits;
    return fmt::format("settings[{}+:{}]", setting_bits_ - bits, bits);
  }

  std::string built_for(Kind kind, int bits, int value) {
    made_.settings.push_back({kind, step_, 0, 0, value});
    return literal(bits, value);
  }

  std::string size_literal(Type type) const {
    const std::optional<int> size = size_of(type.width());
    if (!size) refuse(fmt::format("the datapath has no {}", type.text()));
    return literal(kSizeBits, *size);
  }

  /// Where the size of a parameter or a step is kept, once some step has needed it.
  std::string* size_of_input(const Input& input) {
    if (input.kind == Input::Kind::literal) return nullptr;
    return &sizes_[input.index + (input.kind == Input::Kind::step ? lanes_.size() : 0)];
  }

  /// The size that the step's result and some operands share, or else that of its operand 0.
  /// Steps of one type share a setting, and a stated type needs none.
  std::string size(Kind kind) {
    const OpInfo& inner = ops_[step().op];
    const bool of_result = kind == Kind::size && !is_store(step().op);
    const bool shared = is_shared(of_result ? inner.result : sort(0)) && inner.table.empty();
    std::vector<std::string*> places;
    Type stated;
    if (of_result || (shared && is_shared(inner.result))) {
      places.push_back(&sizes_[lanes_.size() + step_]);
      stated = inner.result == Sort::boolean ? Type::boolean()
               : inner.table.empty()         ? step().type
                                             : Type::integer(64);
    }
    for (size_t i = 0; i < step().inputs.size(); ++i) {
      if (shared ? !is_shared(sort(i)) : of_result || i > 0) continue;
      const Input& input = step().inputs[i];
      if (std::string* place = size_of_input(input)) places.push_back(place);
      if (input.kind == Input::Kind::step && stated.is_none()) {
        const BodyStep& source = body_[input.index];
        stated = ops_[source.op].result == Sort::boolean ? Type::boolean() : source.type;
      }
      if (sort(i) == Sort::boolean) stated = Type::boolean();
    }
    if (shared && plans_[step_].is_full_width && stated.is_none())
      return built_for(kind, kSizeBits, *size_of(static_cast<unsigned>(width_)));
    const auto known = std::ranges::find_if(places, [](auto* place) { return !place->empty(); });
    const std::string signal = !stated.is_none()       ? size_literal(stated)
                               : known != places.end() ? **known
                                                       : setting(kind, kSizeBits);
    for (std::string* place : places) *place = signal;
    return signal;
  }

  /// A number without a type takes that of its step, which the control word gives.
  std::string number(const Immediate& given, size_t operand) {
    const auto as = [&](Type type) { return literal(width_, bits_of(given.as(type))); };
    if (!given.type.is_none()) return as(given.type);
    if (sort(operand) == Sort::boolean) return as(Type::boolean());
    const bool is_float = given.kind == Immediate::Kind::floating;
    if (!is_shared(sort(operand))) return as(is_float ? Type::floating(64) : Type::integer(64));
    if (given.bits == 0 || ignores_extension(step().op, operand)) return as(Type::integer(64));
    const std::string sized =
        size(is_shared(ops_[step().op].result) ? Kind::size : Kind::input_size);
    const auto by_size = [&](Type (*type)(unsigned), std::span<const unsigned> widths) {
      std::string text;
      for (const unsigned each : widths) {
        if (as(type(each)) == as(type(64))) continue;
        text += fmt::format("{} == {} ? {} : ", sized, size_literal(type(each)), as(type(each)));
      }
      return fmt::format("({}{})", text, as(type(64)));
    };
    const std::string as_float = by_size(Type::floating, std::array{32U});
    if (sort(operand) == Sort::shared_float || is_float) return as_float;
    const std::string as_integer = by_size(Type::integer, kWidths);
    if (sort(operand) == Sort::shared_int || step().op == Op::icmp) return as_integer;
    return fmt::format("({} ? {} : {})", setting(Kind::is_float, 1), as_float, as_integer);
  }

  std::vector<Token> inputs() {
    std::vector<Token> tokens;
    for (size_t i = 0; i < step().inputs.size(); ++i) {
      const Input& input = step().inputs[i];
      if (sort(i) == Sort::attribute) continue;
      if (input.kind == Input::Kind::parameter) {
        const std::string name = fmt::format("operand{}", lanes_[input.index]);
        tokens.push_back({name, name + "_valid"});
      } else if (input.kind == Input::Kind::step) {
        tokens.push_back(output_of(input.index));
      } else {
        const Port wire{fmt::format("{}_number{}", output_of(step_).data, i), width_};
        tokens.push_back(
            {datapath_.define(wire, in_stage(number(input.literal, i), width_)), kTrue, stage()});
      }
      Token& token = tokens.back();
      const int wait = stage() - token.stage;
      token = {delayed(token.data, width_, wait), delayed(token.valid, 1, wait), stage()};
    }
    return tokens;
  }

  std::string variant(int bits) {
    if (attribute_words(step().op).empty()) return literal(bits, 0);
    if (step().op == Op::cast) {
      const std::optional<int> conversion = conversion_of(step());
      return conversion ? built_for(Kind::variant, bits, *conversion)
                        : setting(Kind::variant, bits);
    }
    for (const Input& input : step().inputs) {
      if (input.literal.kind != Immediate::Kind::keyword) continue;
      const AttributeWord* word = find_attribute_word(step().op, input.literal.keyword().text());
      return built_for(Kind::variant, bits, word->meaning);
    }
    return setting(Kind::variant, bits);
  }

  Token build_step() {
    const std::vector<Token> in = inputs();
    if (is_primitive(ops_, step().op))
      return {primitive(in), delayed(all_valid(in), 1, plans_[step_].last_stage - stage())};
    switch (step().op) {
      case Op::phi:
      case Op::phi_start:
        return the_valid_one(in);
      case Op::grant_predicate:
        return {in[0].data, fmt::format("{} && {}", in[0].valid, is_true(in[1]))};
      case Op::grant_always:
        return in[0];
      case Op::grant_once:
        return grant_once(in[0]);
      case Op::prev:
        return previous(the_valid_one(in));
      case Op::loop_control:
        return loop_control(in);
      case Op::result:
        return {fmt::format("{{{}{{{}goes_on}}}}", width_, counter_), counter_ + "steps"};
      case Op::gep:
      case Op::gep_typed:
        return {resized(width_, gep(in)), all_valid(in)};
      case Op::load:
      case Op::load_indexed:
      case Op::store:
      case Op::store_indexed:
        return access(in);
      case Op::return_value:
      case Op::return_void:
        datapath_.drive({"returns", 1, kLowBit}, all_valid(in));
        return {"'0", kLowBit};
      default:
        refuse(fmt::format("no tile runs its {}", ops_[step().op].name));
    }
  }

  std::string primitive(const std::vector<Token>& in) {
    const StepPlan& plan = plans_[step_];
    const Operators& operators = generator_.operators_of(
        step().op,
        {.stages = 1 + plan.last_stage - plan.first_stage, .factor_bits = plan.factor_bits});
    const Cell& cell = operators.module.cell;
    Connections ports;
    for (size_t i = 0; i < in.size(); ++i) ports.emplace_back(std::string(1, "abc"[i]), in[i].data);
    if (const Port* op = cell.input("op")) {
      const auto index = std::ranges::find(operators.ops, step().op) - operators.ops.begin();
      ports.emplace_back("op", literal(op->bits, index));
    }
    if (cell.input("size") != nullptr)
      ports.emplace_back("size", in_stage(size(Kind::size), kSizeBits));
    if (cell.input("input_size") != nullptr)
      ports.emplace_back("input_size", in_stage(size(Kind::input_size), kSizeBits));
    if (cell.input("variant") != nullptr)
      ports.emplace_back("variant", in_stage(variant(kVariantBits), kVariantBits));
    // Only the first stage can share, as another op has the unit's multiplexers in the later ones.
    return (stage() == 0 ? datapath_.use(cell, ports) : datapath_.add(cell, ports)) + 'y';
  }

  /// A cell that keeps something for each node. `enable` names the input that changes that.
  std::string with_state(Cell cell, const std::string& enable, Connections ports) {
    made_.has_state = true;
    cell.parameters.emplace_back("COUNT", std::to_string(unit_.states));
    cell.inputs.insert(cell.inputs.begin(),
                       {{"clk"},
                        {"clear"},
                        {"index", index_bits(static_cast<size_t>(unit_.states))},
                        {enable, 1, kLowBit}});
    ports.emplace_back("index", "state_index");
    return datapath_.use(cell, ports);
  }

  Connections of_width() const { return {{"WIDTH", std::to_string(width_)}}; }

  Token grant_once(const Token& in) {
    // Its state is one bit, so every control word can have its own.
    const Cell flags{"graft_flags",
                     {{"COUNT", std::to_string(options_.control_words)}},
                     {{"clk"},
                      {"clear"},
                      {"index", index_bits(static_cast<size_t>(options_.control_words))},
                      {"write", 1, kLowBit},
                      {"next"}},
                     {{"y"}}};
    const std::string fired = datapath_.use(
        flags, {{"index", "slot"}, {"write", "issue && " + in.valid}, {"next", kTrue}});
    return {in.data, fmt::format("{} && !{}y", in.valid, fired)};
  }

  Token previous(const Token& next) {
    const Cell cell{
        "graft_state", of_width(), {{"next", width_}, {"next_valid"}}, {{"y", width_}, {"valid"}}};
    const std::string state = with_state(
        cell, "write", {{"write", "issue"}, {"next", next.data}, {"next_valid", next.valid}});
    return {state + 'y', state + "valid"};
  }

  Token loop_control(const std::vector<Token>& in) {
    Cell cell{"graft_counter",
              of_width(),
              {{"start", width_},
               {"stop", width_},
               {"step", width_},
               {"rises"},
               {"runs_once"},
               {"size", kSizeBits}},
              {{"y", width_}, {"goes_on"}, {"steps"}}};
    // The capability is about the op alone. A unit does all that its body says.
    const bool restarts = options_.loop_restart || !info_.body.empty();
    cell.parameters.emplace_back("RESTARTS", restarts ? kTrue : kLowBit);
    counter_ = with_state(cell, "enable",
                          {{"enable", "issue && " + is_true(in[0])},
                           {"start", in[1].data},
                           {"stop", in[2].data},
                           {"step", in[3].data},
                           {"rises", variant(1)},
                           {"runs_once", restarts ? setting(Kind::runs_once, 1) : kTrue},
                           {"size", size(Kind::size)}});
    return {counter_ + 'y', fmt::format("{0}steps && {0}goes_on", counter_)};
  }

  std::string offset(const Token& token) const { return resized(address_bits_, token.data); }

  std::string address_cell(const char* module, std::vector<Port> inputs, int bits,
                           const Connections& ports) {
    return datapath_.use({module,
                          {{"ADDRESS_BITS", std::to_string(address_bits_)}},
                          std::move(inputs),
                          {{"y", bits}}},
                         ports) +
           'y';
  }

  std::string scale(const std::string& index, const std::string& factor,
                    const std::string& addend) {
    const int bits = address_bits_;
    return address_cell("graft_scale", {{"index", bits}, {"factor", bits}, {"addend", bits}}, bits,
                        {{"index", index}, {"factor", factor}, {"addend", addend}});
  }

  std::string advance(const Token& base, const std::string& by, bool in_elements) {
    const int bits = address_bits_ + 2;
    return address_cell("graft_advance",
                        {{"base", bits}, {"offset", address_bits_}, {"in_elements"}}, bits,
                        {{"base", resized(bits, base.data)},
                         {"offset", by},
                         {"in_elements", in_elements ? kTrue : kLowBit}});
  }

  std::string gep(const std::vector<Token>& in) {
    std::string sum = literal(address_bits_, 0);
    if (step().op == Op::gep_typed) {
      return advance(
          in[0],
          scale(offset(in[1]),
                resized(address_bits_,
                        setting(Kind::stride,
                                std::min(address_bits_, options_.parameters.stride_bits))),
                sum),
          false);
    }
    for (size_t i = 1; i < in.size(); ++i)
      sum = i == 1 ? offset(in[i]) : sum + " + " + offset(in[i]);
    return advance(in[0], sum, true);
  }

  /// Row-major, by Horner's rule. A node with fewer indices has extents of 1 and indices of 0.
  std::string element(std::span<const Token> in) {
    if (in.size() == 1) return in[0].data;
    std::string index = offset(in[1]);
    for (uint32_t d = 1; d + 1 < in.size(); ++d) {
      index = scale(index, setting(Kind::extent, address_bits_, d), offset(in[d + 1]));
    }
    return advance(in[0], index, true);
  }

  Token access(const std::vector<Token>& in) {
    const bool stores = is_store(step().op);
    if (has_stored_) refuse("all its accesses act in one cycle, so only the last can be a store");
    has_stored_ = stores;
    const int port = ports_++;
    const std::string address =
        resized(address_bits_, element(std::span(in).subspan(stores ? 1 : 0)));
    const std::string bits = size(Kind::size);
    const std::string valid = all_valid(in);
    // A request is: whether to write, whether to read, the logarithm of the bytes, the address.
    datapath_.drive(
        {fmt::format("request{}", port), address_bits_ + 4, "'0"},
        fmt::format("{{{}, {}, {} == 3'd0 ? 2'd0 : 2'({} - 3'd1), {}}}", stores ? valid : kLowBit,
                    stores ? kLowBit : valid, bits, bits, address));
    if (stores) {
      datapath_.drive({fmt::format("write_data{}", port), width_},
                      fmt::format("{} == 3'd0 ? {} : {}", bits, resized(width_, in[0].data + "[0]"),
                                  in[0].data));
      return {"'1", valid};
    }
    const Cell extend{"graft_resize",
                      of_width(),
                      {{"a", width_}, {"from", kSizeBits}, {"to", kSizeBits}, {"is_signed"}},
                      {{"y", width_}}};
    const int wait = plans_[step_].last_stage;
    const Connections ports{{"a", fmt::format("read_data{}", port)},
                            {"from", delayed(bits, kSizeBits, wait)},
                            {"to", "3'd4"},
                            {"is_signed", kTrue}};
    return {(wait == 0 ? datapath_.use(extend, ports) : datapath_.add(extend, ports)) + 'y',
            delayed(valid, 1, wait)};
  }

  UnitGenerator& generator_;
  const OpTable& ops_;
  const UnitOptions& options_;
  Datapath& datapath_;
  Unit& unit_;
  ResultWays& ways_;
  const OpInfo& info_;
  UnitOp made_;
  const int width_;
  const int address_bits_;
  std::vector<BodyStep> body_;
  std::vector<StepPlan> plans_;
  std::vector<int> lanes_;          // the operand of the unit for each parameter
  std::vector<std::string> sizes_;  // of each parameter, and then of each step
  uint32_t step_ = 0;
  int setting_bits_ = 0;
  int ports_ = 0;
  bool has_stored_ = false;
  std::string counter_;  // the last loop_control's cell
};

const Operators& UnitGenerator::operators_of(Op op, OperatorShape shape) {
  shape.width = options_.parameters.width;
  shape.converts_floats = options_.converts_floats;
  const std::string& unit = ops_[op].units.back();
  const std::string key = unit + shape.suffix();
  if (!operators_.contains(key)) operators_.emplace(key, generate_operators(ops_, unit, shape));
  return operators_.at(key);
}

Unit UnitGenerator::generate(const std::string& name, const std::string& module,
                             std::span<const Op> ops) {
  const int width = options_.parameters.width;
  Unit unit{name};
  unit.states = std::min(options_.control_words, options_.parameters.states);
  Field field{{"op", index_bits(ops.size())}};
  std::vector<std::string> names;
  for (const Op op : ops) {
    field.labels[static_cast<int>(names.size())] = "OP_" + ops_[op].name;
    names.push_back(ops_[op].name);
  }
  Datapath datapath({field});
  ResultWays ways(datapath, width, field.port.bits);
  int setting_bits = 0;
  int operands = 0;
  unsigned results = 0;
  for (const Op op : ops) {
    datapath.add_mode({static_cast<int>(unit.ops.size())});
    const UnitOp made = OpBuilder(*this, datapath, unit, ways, op).build();
    int bits = 0;
    for (const Setting& setting : made.settings) bits += setting.bits;
    setting_bits = std::max(setting_bits, bits);
    operands = std::max(operands, made.operands);
    results = std::max(results, ops_[op].results);
    unit.ops.push_back(made);
  }

  ways.join();
  // A select needs a vector, so there are at least two bits of settings.
  std::vector<Port> inputs{{"clk"},
                           {"clear"},
                           {"advance"},
                           {"slot", index_bits(static_cast<size_t>(options_.control_words))},
                           {"issue", 1, kLowBit},
                           {"settings", std::max(setting_bits, 2)},
                           {"state_index", index_bits(static_cast<size_t>(unit.states))}};
  std::set<std::string> outputs{"returns"};
  for (int i = 0; i < operands; ++i) {
    inputs.push_back({fmt::format("operand{}", i), width});
    inputs.push_back({fmt::format("operand{}_valid", i)});
  }
  for (int i = 0; i < unit.memory_ports; ++i) {
    inputs.push_back({fmt::format("read_data{}", i), width});
    outputs.insert({fmt::format("request{}", i), fmt::format("write_data{}", i)});
  }
  for (unsigned i = 0; i < results; ++i) {
    outputs.insert({fmt::format("result{}", i), fmt::format("result{}_valid", i)});
  }
  unit.module = datapath.finish(
      module, fmt::format("The unit `{}`, which runs {}.", name, fmt::join(names, ", ")), inputs,
      outputs);
  return unit;
}

void UnitGenerator::add_modules(Library& library) const {
  for (const auto& [unit, operators] : operators_) {
    library[operators.module.cell.module] = operators.module.text;
  }
}

}  // namespace graft::rtl
