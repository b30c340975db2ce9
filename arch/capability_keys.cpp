#include "arch/capability_keys.h"

#include "engine/graph/operation.h"

namespace graft {
namespace {

constexpr int kLargestSetting = 1024;

/// The member of an array's capabilities or of its latencies.
template <typename Value, typename Owner>
auto& member_of(auto& array, Value Owner::*member) {
  if constexpr (std::is_same_v<Owner, Latencies>) {
    return array.latencies.*member;
  } else {
    return array.capabilities.*member;
  }
}

/// A key with one value, which `parse` reads.
template <typename Value, typename Owner, typename Parse>
CapabilityKey plain_key(std::string name, Value Owner::*member, Parse parse) {
  return {std::move(name),
          [=](const auto& document, const auto& setting, const OpTable& ops, Array& array) {
            member_of(array, member) = parse(document, setting, ops);
          },
          [=](const Array& array) {
            const Value& value = member_of(array, member);
            if (value == Owner().*member) return YAML::Node();
            if constexpr (std::is_same_v<Value, std::optional<int>>) {
              return YAML::Node(value.value_or(0));
            } else {
              return YAML::Node(value);
            }
          },
          {},
          std::is_same_v<Value, yaml::Names>};
}

bool parse_flag(const yaml::YamlFile& document, const yaml::KeyedValue& setting, const OpTable&) {
  return document.flag(setting);
}

std::optional<int> parse_limit(const yaml::YamlFile& document, const yaml::KeyedValue& setting,
                               const OpTable&) {
  if (setting.value.Scalar() == "any") return {};
  return document.number(setting, 2, kLargestSetting);
}

int parse_width(const yaml::YamlFile& document, const yaml::KeyedValue& setting, const OpTable&) {
  const std::string bits = document.word(setting);
  if (bits != "32" && bits != "64") document.fail(setting, "width must be 32 or 64");
  return std::stoi(bits);
}

yaml::Names parse_ops_and_tests(const yaml::YamlFile& document, const yaml::KeyedValue& list,
                                const OpTable& ops) {
  yaml::Names known = mappable_ops(ops);
  for (const Op compare : {Op::icmp, Op::fcmp}) {
    for (const AttributeWord& test : attribute_words(compare)) {
      known.push_back(fmt::format("{}.{}", ops[compare].name, test.text));
    }
  }
  known.insert(known.end(), {"fcmp.true", "fcmp.false"});
  return document.words(list, known, "op or test");
}

template <typename Group>
struct NumberKey {
  const char* name;
  int Group::*member;
  int least = 1;
  int most = kLargestSetting;
  bool is_required = true;
};

/// A key that is `none`, or a map of numbers.
template <typename Group, typename Owner>
CapabilityKey group_key(std::string name, std::optional<Group> Owner::*member,
                        std::type_identity_t<std::vector<NumberKey<Group>>> parts) {
  yaml::Names names;
  for (const NumberKey<Group>& part : parts) names.emplace_back(part.name);
  return {std::move(name),
          [=](const yaml::YamlFile& document, const auto& setting, const OpTable&, Array& array) {
            if (setting.value.Scalar() == "none") return;
            const yaml::Section section(document, setting, names);
            Group group;
            for (const NumberKey<Group>& part : parts) {
              if (!part.is_required && section.find(part.name) == nullptr) continue;
              group.*part.member =
                  document.number(section.require(part.name), part.least, part.most);
            }
            member_of(array, member) = group;
          },
          [=](const Array& array) {
            YAML::Node node;
            const std::optional<Group>& group = member_of(array, member);
            for (const NumberKey<Group>& part : parts) {
              if (group && (part.is_required || (*group).*part.member != Group().*part.member)) {
                node[part.name] = (*group).*part.member;
              }
            }
            return node;
          },
          names};
}

}  // namespace

std::span<const CapabilityKey> capability_keys() {
  using Can = Capabilities;
  static const std::vector<CapabilityKey> keys{
      plain_key("width", &Can::width, parse_width),
      plain_key("operand_merge", &Can::operand_merge, parse_flag),
      plain_key("loop_restart", &Can::loop_restart, parse_flag),
      plain_key("lock_step", &Latencies::lock_step, parse_flag),
      plain_key("phi_inputs", &Can::phi_inputs, parse_limit),
      plain_key("immediate_operands", &Can::immediate_operands, parse_limit),
      plain_key("without_ops", &Can::without_ops, parse_ops_and_tests),
      group_key("scratchpad", &Latencies::scratchpad,
                {{"banks", &Scratchpad::banks}, {"kib", &Scratchpad::kib, 1, 1 << 20, false}}),
      group_key("sequencer", &Can::sequencer,
                {{"switch_cycles", &Can::Sequencer::switch_cycles, 0, 1 << 20}}),
      group_key("steering", &Can::steering,
                {{"queue_depth", &Can::Steering::queue_depth},
                 {"flow_ops_per_tile", &Can::Steering::flow_ops_per_tile},
                 {"channels", &Can::Steering::channels}})};
  return keys;
}

std::string conflict_in(const Array& array, const OpTable& ops) {
  if (!array.scratchpad()) return "";
  if (!array.lock_step() || array.capabilities.steering) {
    return "a scratchpad stalls all tiles at once, so it needs lock step, and no steering";
  }
  for (const Op load : {Op::load, Op::load_indexed}) {
    if (array.latencies.of(ops, load) >= 2) continue;
    return fmt::format(
        "a scratchpad answers in the next cycle, so it needs the latency `{}: 2` or more",
        ops[load].name);
  }
  return "";
}

yaml::Names mappable_ops(const OpTable& ops) {
  yaml::Names names;
  for (const OpInfo& info : ops) {
    if (!info.units.empty()) names.push_back(info.name);
  }
  return names;
}

}  // namespace graft
