// The Domain of engine/graph/primitives.h whose values are wires.
//
// A value of any width is held sign-extended to the datapath's, so one cell serves all widths and
// takes the width as an input.
#pragma once

#include <optional>

#include "engine/graph/primitives.h"
#include "rtl/datapath.h"

namespace graft::rtl {

/// The widths that the hardware computes with. A size is an index into these.
inline constexpr std::array<unsigned, 5> kWidths{1, 8, 16, 32, 64};
inline constexpr int kSizeBits = 3;

std::optional<int> size_of(unsigned width);

/// The number by which graft_math_model knows float division. Those of <math.h> follow.
inline constexpr int kFloatDivision = 0;

/// What a piece of arithmetic is built for.
struct OperatorShape {
  int width = 64;  // of the datapath
  bool converts_floats = true;
  int stages = 1;
  std::array<int, 2> factor_bits{};  // of a multiplier whose operands are known to be narrow

  /// Tells apart the modules of one design.
  std::string suffix() const;
};

class WireDomain {
 public:
  struct Value {
    std::string text;
    bool is_truth = false;  // the text is one bit, which stands for all
    std::optional<int64_t> number;
  };

  WireDomain(Datapath& datapath, const OperatorShape& shape)
      : datapath_(datapath), shape_(shape), bits_(shape.width) {}

  Value constant(int64_t value, unsigned width) const;
  Value binary(Binary kind, const Value& a, const Value& b, unsigned width);
  Value test(Test kind, const Value& a, const Value& b, unsigned width);
  Value select(const Value& truth, const Value& a, const Value& b);
  Value resize(const Value& a, unsigned from, unsigned to, bool is_signed);
  Value convert(Conversion conversion, const Value& a, unsigned from, unsigned to);
  Value call(const MathFunction& function, const Value* in, unsigned width);
  Value lookup(std::span<const Immediate> entries, const Value& index);

  /// The value at the datapath's width.
  std::string word(const Value& value) const;

 private:
  struct Input {
    std::string name;
    int bits;
    std::string source;
  };

  Input data(std::string name, const Value& value) const { return {name, bits_, word(value)}; }
  std::string use(std::string module, std::vector<Input> inputs, std::vector<Port> outputs,
                  const Connections& parameters = {});
  Value result_of(std::string module, std::vector<Input> inputs);
  Value pipelined(std::string module, std::vector<Input> inputs);
  Value bitwise(char sign, const Value& a, const Value& b) const;
  Value model(int number, std::span<const Value> in, unsigned width);

  Datapath& datapath_;
  OperatorShape shape_;
  int bits_;
};

}  // namespace graft::rtl
