// Routes by negotiated congestion: values may share a resource at first, at a price that rises
// until all but one of them give way.
#pragma once

#include <cstdint>
#include <vector>

#include "arch/search/problem.h"

namespace graft::search {

class ModuloRouter {
 public:
  ModuloRouter(const Problem& problem, int ii);

  /// Whether every wire got a route of its own within so many passes over the nets. Routes of an
  /// earlier run are kept where their tasks have not moved. No time may be negative.
  bool run(Schedule schedule, int passes);

  /// The route of a wire, after a run that succeeded. Its ids are those of the array.
  std::vector<Hop> hops(int wire) const;

  /// The steps of search that all runs have taken.
  int64_t work() const { return work_; }

  /// The fewest resources that the last run had to give to two values.
  int overuse() const { return overuse_; }

  /// The wires that the last run left without a route of their own.
  std::vector<int> blocked_wires() const;

 private:
  /// A value is ready on `site` at `time`. It came from its parent by a link, or by a stay in a
  /// register. Points with one parent and one register read the same stay.
  struct RoutePoint {
    int site = 0;
    int time = 0;
    int parent = -1;
    int link = -1;
    int file = -1;
    int reg = -1;         // within the file; in a search, -1 until the stay is claimed
    int last_child = -1;  // in a tree, with `sibling`, a list of the points that follow it
    int sibling = -1;
  };
  struct Tree {
    std::vector<RoutePoint> points;
    std::vector<int> claims;
    bool complete = false;  // it reaches each user where that now is
    int attempts = 0;
  };
  /// A point that a search has reached. Its parent is a label.
  struct PathLabel {
    RoutePoint point;
    int cost = 0;
    int in_tree = -1;
    uint32_t search = 0;
  };

  int slot(int time) const { return time % ii_; }
  int link_at(int link, int time) const { return link * ii_ + slot(time); }
  int write_port(int file, int time) const { return first_write_ + file * ii_ + slot(time); }
  int read_port(int file, int time) const { return first_read_ + file * ii_ + slot(time); }
  int register_at(int file, int reg, int time) const {
    return first_register_ + (file * ii_ + slot(time)) * kRegistersPerFile + reg;
  }
  int price(int resource, int base) const;
  void count(int resource, int change);
  void claim(Tree& tree, int resource);

  void adopt(Schedule schedule);
  void rip_up(Tree& tree);
  void route_net(int net);
  int earliest_branch(const Tree& tree) const;
  bool route_wire(Tree& tree, int wire);
  int label_at(int site, int time) const { return (time - start_) * problem_.fabric.size() + site; }
  void reach(const RoutePoint& point, int cost, int in_tree = -1);
  void tap_stay(const Tree& tree, const RoutePoint& read);
  void count_on_path(int label, int change);
  void mark_path(int label);
  void expand(int label);
  void expand_stays(int label, int file);
  int keep_path(Tree& tree, int label);
  void claim_stay(Tree& tree, RoutePoint& read);
  int best_register(int file, int from, int to) const;
  static int stay_end(const Tree& tree, const RoutePoint& read);
  int raise_prices();
  bool congested(int net) const;
  bool contested(const Tree& tree, const RoutePoint& point) const;

  const Problem& problem_;
  Schedule schedule_;
  int ii_;
  std::vector<int> first_file_;  // by site, and one past the last
  int first_write_ = 0;
  int first_read_ = 0;
  int first_register_ = 0;

  std::vector<int16_t> users_;  // by resource
  std::vector<int> history_;
  std::vector<uint8_t> free_registers_;  // by file and slot, a bit each
  std::vector<int> file_history_;
  std::vector<uint8_t> file_sizes_;
  int pressure_ = 0;
  int overuse_ = 0;
  int64_t work_ = 0;

  std::vector<Tree> trees_;                // by net
  std::vector<std::pair<int, int>> ends_;  // by wire: its net, and its point there or -1

  // One search.
  std::vector<PathLabel> labels_;
  std::vector<uint64_t> queue_;
  std::vector<int> on_path_;  // by resource: how often the path being extended holds it
  uint32_t search_ = 0;
  int marked_ = -1;  // the label at which that path ends
  int start_ = 0;
  int goal_ = 0;
  int deadline_ = 0;
};

}  // namespace graft::search
