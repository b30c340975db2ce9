// The state of a steering graph: a queue on every operand, and what each op does when it fires.
#pragma once

#include <boost/circular_buffer.hpp>
#include <span>
#include <vector>

#include "interp/machine.h"

namespace graft {

/// Who reads what. An operand is an index into Bytecode::operands. A prev is only a wire, so its
/// readers are listed as readers of its feeds.
struct Wiring {
  struct Reader {
    NodeId op;
    uint32_t operand;
  };

  explicit Wiring(const Bytecode& program);

  std::vector<NodeId> ops;                   // those that fire
  std::vector<std::vector<Reader>> readers;  // for each node
  std::vector<SlotId> sources;               // for each operand: an immediate, or one producer
};

/// The lines of a chain of waits. Of a long one, only the first and the last few.
std::string shortened(std::span<const std::string> waits);

class Tokens {
 public:
  struct Token {
    NodeId from;
    Word word;
  };

  Tokens(Machine& machine, const Wiring& wiring);

  bool ready(NodeId id) const { return waits_on(id) == kNothing; }
  /// A bit for each operand that the op's next firing takes, as far as its tokens tell by now.
  uint32_t takes(NodeId id) const;
  /// Takes the op's tokens. Returns those that it makes, which are valid until the next call.
  std::span<const Token> fire(NodeId id);
  void deliver(Token token);

  size_t waiting() const { return waiting_; }
  size_t deepest_queue() const { return deepest_; }
  /// For when no op is ready and the return has not fired.
  [[noreturn]] void fail_deadlock() const;

 private:
  static constexpr int kNothing = -1;
  static constexpr int kSpent = -2;

  /// It grows on demand, without the allocation that an empty std::deque makes.
  using Queue = boost::circular_buffer<Word>;

  struct State {
    bool started = false;  // a carry or invariant inside its loop; an op without wires, once fired
    bool has_wire = false;
    Word held = 0;
    LoopCounter counter;
  };

  /// The first operand whose token the op's next firing lacks, kNothing or kSpent.
  int waits_on(NodeId id) const;
  bool is_folded(size_t operand) const { return program_.is_immediate(wiring_.sources[operand]); }
  bool has(NodeId id, int operand) const;
  Word peek(NodeId id, int operand) const;
  Word take(NodeId id, int operand);
  void take_all(NodeId id);
  void fire_loop_head(NodeId id);
  void fire_loop_control(NodeId id);
  void fire_plain(NodeId id);

  Machine& machine_;
  const Bytecode& program_;
  const Wiring& wiring_;
  std::vector<Word> immediates_;
  std::vector<Queue> queues_;
  std::vector<State> states_;
  std::vector<Word> inputs_;
  std::vector<Token> made_;
  size_t waiting_ = 0;
  size_t deepest_ = 0;
};

}  // namespace graft
