// No call here has two arguments that draw numbers, since C++ leaves their order open.
#include "interp/random/random_values.h"

namespace graft {

RandomValues::RandomValues(loops::Cfg& cfg, Random& random)
    : cfg_(cfg),
      graph_(cfg.pool),
      random_(random),
      folds_constants_(random.one_in(2)),
      uses_floats_(random.one_in(4)),
      uses_pointer_(random.one_in(4)),
      uses_flag_(random.one_in(3)),
      real_(declare(graph_.intern(Immediate::of_float(kF32, 0.1)))),
      flag_(declare(graph_.boolean(random.one_in(2)))),
      pointer_(declare(graph_.argument(kFirstInts))) {
  integers_.push_back(declare(graph_.integer(kI32, random.between(0, 2))));
  if (random.one_in(2)) integers_.push_back(declare(graph_.argument(kAnyInt)));
}

Value RandomValues::declare(Value fallback) {
  return cfg_.emit(0, Op::constant, cfg_.type(fallback), {fallback});
}

Value RandomValues::number(Type type, int64_t value) {
  const Value immediate = graph_.integer(type, value);
  return folds_constants_ ? immediate : add(Op::constant, type, {immediate});
}

Value RandomValues::compare(Value a, Value b, std::string_view predicate) {
  return add(cfg_.type(a).is_float() ? Op::fcmp : Op::icmp, Type::boolean(),
             {a, b, graph_.keyword(predicate)});
}

Value RandomValues::resize(Value value, Type type) {
  const Type from = cfg_.type(value);
  if (from == type) return value;
  if (from.width() > type.width()) return add(Op::cast, type, {value, graph_.keyword("trunc")});
  return add(random_.one_in(4) || from.is_boolean() ? Op::zext : Op::sext, type, {value});
}

Value RandomValues::counter() {
  return get(random_.one_in(3) ? counters[random_.below(counters.size())] : counters.back());
}

Value RandomValues::index() {
  if (random_.one_in(5)) {
    const Value any = integer(1);
    return binary(Op::and_, any, number(kI32, pick(random_, {1, 3, 7})));
  }
  if (counters.empty() || random_.one_in(5)) return number(kI64, random_.between(0, 3));
  Value index = counter();
  if (cfg_.type(index) != kI32 || random_.one_in(2)) index = resize(index, kI64);
  const Type type = cfg_.type(index);
  if (random_.one_in(6)) index = binary(pick(random_, {Op::mul, Op::shl}), index, number(type, 2));
  if (random_.one_in(8)) index = binary(Op::add, index, resize(counter(), type));
  if (random_.one_in(10)) return binary(Op::sub, number(type, random_.between(12, 15)), index);
  return random_.one_in(2) ? index : binary(Op::add, index, number(type, random_.between(1, 4)));
}

Value RandomValues::int_array() {
  if (uses_pointer_ && random_.one_in(2)) return get(pointer_);
  return graph_.argument(random_.one_in(3) ? kSecondInts : kFirstInts);
}

/// A store of `stored`, or a load if there is no such value.
Value RandomValues::access(Value array, Type type, Value stored) {
  std::vector<Value> operands{array};
  if (!random_.one_in(8)) operands.push_back(index());
  if (operands.size() == 2 && !random_.one_in(3)) {
    operands = {add(Op::gep, Type::pointer(), operands)};
  }
  const bool indexed = operands.size() == 2;
  if (!stored) return add(indexed ? Op::load_indexed : Op::load, type, operands);
  operands.insert(operands.begin(), stored);
  return add(indexed ? Op::store_indexed : Op::store, Type::boolean(), operands);
}

Value RandomValues::load() { return access(int_array(), kI32, {}); }

Value RandomValues::arithmetic(int depth) {
  const Value a = integer(depth - 1);
  if (random_.one_in(8)) {
    const Op op =
        pick(random_, {Op::div, Op::rem, Op::udiv, Op::urem, Op::shl, Op::ashr, Op::lshr});
    return binary(op, a, number(kI32, random_.between(1, 5)));
  }
  const Value b = integer(depth - 1);
  if (random_.one_in(8)) return add(Op::sel, kI32, {condition(0), a, b});
  return binary(pick(random_, {Op::add, Op::add, Op::add, Op::sub, Op::mul, Op::mul, Op::and_,
                               Op::or_, Op::xor_}),
                a, b);
}

Value RandomValues::integer(int depth) {
  if (depth > 0 && random_.one_in(2)) return arithmetic(depth);
  switch (random_.below(8)) {
    case 0:
      return number(kI32, random_.between(-2, 5));
    case 1:
      return graph_.argument(random_.one_in(2) ? kAnyInt : kSize32);
    case 2:
    case 3:
      return counters.empty() ? graph_.argument(kAnyInt) : resize(counter(), kI32);
    case 4:
    case 5:
      if (depth > 0) return load();
      [[fallthrough]];
    default:
      return get(integers_[random_.below(integers_.size())]);
  }
}

Value RandomValues::floating(int depth) {
  if (depth > 0 && !random_.one_in(3)) {
    const Value a = floating(depth - 1);
    const Value b = floating(depth - 1);
    return binary(pick(random_, {Op::fadd, Op::fadd, Op::fmul, Op::fsub}), a, b);
  }
  switch (random_.below(6)) {
    case 0:
      return graph_.intern(Immediate::of_float(kF32, pick(random_, {0.0, -0.0, 1.0, 0.3, -2.7})));
    case 1:
      return add(Op::cast, kF32, {integer(0), graph_.keyword("sitofp")});
    case 2:
    case 3:
      return access(graph_.argument(kFloats), kF32, {});
    default:
      return get(real_);
  }
}

Value RandomValues::condition(int depth) {
  if (uses_flag_ && random_.one_in(4)) return get(flag_);
  if (random_.one_in(40)) return number(Type::boolean(), random_.between(0, 1));
  if (depth > 0 && random_.one_in(5)) {
    const Value a = condition(0);
    if (random_.one_in(2)) return add(Op::not_, Type::boolean(), {a});
    const Value b = condition(0);
    return binary(pick(random_, {Op::and_, Op::or_, Op::xor_}), a, b);
  }
  if (uses_floats_ && random_.one_in(4)) {
    const Value a = floating(0);
    const Value b = floating(0);
    return compare(a, b, pick(random_, {"olt", "oge", "ugt", "one", "ueq"}));
  }
  const Value a = depth > 0 && random_.one_in(2) ? load() : integer(depth);
  const Value b = random_.one_in(2) ? number(kI32, random_.between(0, 4)) : integer(0);
  return compare(
      a, b, pick(random_, {"slt", "sgt", "slt", "sgt", "eq", "ne", "sle", "sge", "ult", "uge"}));
}

Value RandomValues::small(Type type) {
  switch (random_.below(6)) {
    case 0:
      return number(type, random_.between(0, 6));
    case 1: {
      const Value loaded = load();
      return resize(binary(Op::and_, loaded, number(kI32, 7)), type);
    }
    case 2:
      if (!counters.empty()) return resize(counter(), type);
      [[fallthrough]];
    default:
      return resize(graph_.argument(type == kI64 ? kSize64 : kSize32), type);
  }
}

Value RandomValues::summary(Type type) {
  if (type.is_float()) return get(real_);
  Value sum = get(integers_[0]);
  if (integers_.size() > 1) sum = binary(Op::add, sum, get(integers_[1]));
  if (uses_flag_ && random_.one_in(2)) sum = binary(Op::sub, sum, resize(get(flag_), kI32));
  if (!counters.empty() && random_.one_in(3)) sum = binary(Op::add, sum, resize(counter(), kI32));
  return sum;
}

void RandomValues::assign(Value value) {
  const Value variable = integers_[random_.below(integers_.size())];
  set(variable, random_.one_in(3) ? value : binary(Op::add, get(variable), value));
}

void RandomValues::move_pointer() {
  const Value old = get(pointer_);
  const Value other = graph_.argument(kSecondInts);
  set(pointer_, random_.one_in(4)   ? other
                : random_.one_in(3) ? add(Op::sel, Type::pointer(), {condition(0), old, other})
                                    : add(Op::gep, Type::pointer(), {old, number(kI64, 1)}));
}

void RandomValues::plain_statement() {
  if (uses_pointer_ && random_.one_in(4)) {
    move_pointer();
  } else if (uses_flag_ && random_.one_in(4)) {
    set(flag_, condition());
  } else if (uses_floats_ && random_.one_in(2)) {
    set(real_, floating());
    if (random_.one_in(2)) access(graph_.argument(kFloats), kF32, get(real_));
  } else if (random_.one_in(12)) {
    const Value constant = number(kI32, random_.between(20, 29));
    add(Op::store, Type::boolean(), {constant, graph_.argument(random_.below(2))});
  } else if (random_.one_in(2)) {
    const Value stored = integer();
    access(int_array(), kI32, stored);
  } else {
    assign(integer());
  }
}

}  // namespace graft
