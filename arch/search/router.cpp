// The routes of one value form a tree through tiles and time. A resource is a link, a register or a
// port in one slot of II, and `users_` counts the claims that all trees have on it. A pass routes
// anew each tree that shares a resource. Sharing costs more with each pass, and a resource that was
// fought over stays dear, so the values with a cheap way around take it. A routing is accepted only
// when no resource has two claims.
#include "arch/search/router.h"

#include <algorithm>
#include <cassert>
#include <climits>
#include <functional>
#include <utility>

namespace graft::search {
namespace {

constexpr int kLinkPrice = 8;
constexpr int kPortPrice = 3;
constexpr int kRegisterPrice = 1;
constexpr int kShortWait = 4;  // in stays
constexpr int kLongWaitPrice = 2;
constexpr size_t kSmallTree = 64;    // in points
constexpr int kHopelessPerWire = 4;  // shared resources
constexpr int kHistoryStep = 4;
constexpr int kFirstPressure = 12;
constexpr int kIdlePasses = 3;   // passes without progress
constexpr int kHistoryKept = 2;  // in eighths
constexpr int kMaxPressure = 200;
constexpr int kMaxFiles = 16;  // of one tile; more would only slow the search

}  // namespace

ModuloRouter::ModuloRouter(const Problem& problem, int ii)
    : problem_(problem),
      ii_(ii),
      trees_(problem.nets.size()),
      ends_(problem.dependences.size(), {-1, -1}) {
  for (const Fabric::FabricSite& site : problem.fabric.sites) {
    first_file_.push_back(static_cast<int>(file_sizes_.size()));
    for (int file = 0; file < std::min(site.files(), kMaxFiles); ++file) {
      const int size = std::min(kRegistersPerFile, site.registers - file * kRegistersPerFile);
      file_sizes_.push_back(static_cast<uint8_t>(size));
      free_registers_.insert(free_registers_.end(), ii_, static_cast<uint8_t>((1 << size) - 1));
    }
  }
  const int files = static_cast<int>(file_sizes_.size());
  first_file_.push_back(files);
  first_write_ = static_cast<int>(problem.fabric.link_ids.size()) * ii_;
  first_read_ = first_write_ + files * ii_;
  first_register_ = first_read_ + files * ii_;
  users_.resize(first_register_ + files * ii_ * kRegistersPerFile);
  history_.resize(users_.size());
  file_history_.resize(free_registers_.size());
  on_path_.resize(first_register_);
}

void ModuloRouter::rip_up(Tree& tree) {
  for (const int resource : tree.claims) count(resource, -1);
  tree.claims.clear();
  tree.complete = false;
}

void ModuloRouter::adopt(Schedule schedule) {
  const auto moved = [&](int task) {
    return schedule.sites[task] != schedule_.sites[task] ||
           schedule.times[task] != schedule_.times[task];
  };
  for (size_t net = 0; net < trees_.size() && !schedule_.sites.empty(); ++net) {
    for (const int i : problem_.nets[net]) {
      const Dependence& wire = problem_.dependences[i];
      if (moved(wire.from) || moved(wire.to)) rip_up(trees_[net]);
    }
  }
  // What was learnt of the old schedule holds only in part.
  for (int& history : history_) history = history * kHistoryKept / 8;
  for (int& history : file_history_) history = history * kHistoryKept / 8;
  schedule_ = std::move(schedule);
}

bool ModuloRouter::run(Schedule schedule, int passes) {
  adopt(std::move(schedule));
  pressure_ = kFirstPressure;
  int fewest = INT_MAX;
  for (int pass = 0, idle = 0; pass < passes && idle < kIdlePasses; ++pass) {
    bool complete = true;
    for (int net = 0; net < std::ssize(trees_); ++net) {
      if (!trees_[net].complete || congested(net)) route_net(net);
      complete &= trees_[net].complete;
    }
    const int overused = raise_prices();
    overuse_ = std::min(fewest, overused);
    assert(overused > 0 || std::ranges::all_of(users_, [](int n) { return n == 0 || n == 1; }));
    if (overused == 0) return complete;
    if (overused > kHopelessPerWire * std::ssize(ends_)) return false;
    idle = overused < fewest ? 0 : idle + 1;
    fewest = std::min(fewest, overused);
  }
  return false;
}

bool ModuloRouter::contested(const Tree& tree, const RoutePoint& point) const {
  if (point.link >= 0) return users_[link_at(point.link, point.time - 1)] > 1;
  const int since = tree.points[point.parent].time;
  for (int time = since; time < point.time; ++time) {
    if (users_[register_at(point.file, point.reg, time)] > 1) return true;
  }
  return users_[write_port(point.file, since)] > 1 ||
         users_[read_port(point.file, point.time - 1)] > 1;
}

std::vector<int> ModuloRouter::blocked_wires() const {
  std::vector<int> blocked;
  for (size_t net = 0; net < trees_.size(); ++net) {
    const Tree& tree = trees_[net];
    for (const int wire : problem_.nets[net]) {
      int at = ends_[wire].second;
      while (at > 0 && !contested(tree, tree.points[at])) at = tree.points[at].parent;
      if (at != 0) blocked.push_back(wire);
    }
  }
  return blocked;
}

int ModuloRouter::raise_prices() {
  int overused = 0;
  for (const Tree& tree : trees_) {
    for (const int resource : tree.claims) {
      if (users_[resource] < 2) continue;
      ++overused;
      history_[resource] += kHistoryStep / 2;
      if (resource < first_register_) continue;
      ++file_history_[(resource - first_register_) / kRegistersPerFile];
    }
  }
  pressure_ = std::min(kMaxPressure, pressure_ + pressure_ / 6);
  return (overused + 1) / 2;
}

bool ModuloRouter::congested(int net) const {
  return std::ranges::any_of(trees_[net].claims, [&](int held) { return users_[held] > 1; });
}

int ModuloRouter::price(int resource, int base) const {
  const int others = users_[resource] + (on_path_[resource] > 0 ? 1 : 0);
  return base + history_[resource] + others * (pressure_ + 2 * history_[resource]);
}

void ModuloRouter::count(int resource, int change) {
  users_[resource] = static_cast<int16_t>(users_[resource] + change);
  if (resource < first_register_) return;
  uint8_t& free = free_registers_[(resource - first_register_) / kRegistersPerFile];
  const int bit = 1 << (resource - first_register_) % kRegistersPerFile;
  free = static_cast<uint8_t>(users_[resource] == 0 ? free | bit : free & ~bit);
}

void ModuloRouter::claim(Tree& tree, int resource) {
  tree.claims.push_back(resource);
  count(resource, 1);
}

void ModuloRouter::route_net(int net) {
  Tree& tree = trees_[net];
  rip_up(tree);
  std::vector<int> wires = problem_.nets[net];
  const int producer = problem_.dependences[wires[0]].from;
  start_ = schedule_.times[producer] + problem_.kernel.tasks[producer].latency - 1;
  tree.points.assign(1, {schedule_.sites[producer], start_});
  // The latest user goes first, so that the others can read from its registers. Every other
  // retry turns that round, since the most urgent user has the least choice.
  const int direction = tree.attempts++ % 2 == 0 ? -1 : 1;
  std::ranges::sort(wires, {}, [&](int i) {
    const Dependence& wire = problem_.dependences[i];
    return std::pair(direction * (schedule_.times[wire.to] + wire.rounds * ii_), direction * i);
  });
  tree.complete = true;
  for (const int wire : wires) {
    ends_[wire] = {net, -1};
    tree.complete &= route_wire(tree, wire);
  }
}

/// In a large tree, a branch is worth trying only near the last point that can reach the goal.
int ModuloRouter::earliest_branch(const Tree& tree) const {
  int latest = start_;
  if (tree.points.size() <= kSmallTree) return latest;
  for (const RoutePoint& point : tree.points) {
    if (point.time + problem_.fabric.distance(point.site, goal_) <= deadline_)
      latest = std::max(latest, point.time);
  }
  return latest - Array::kMaxSide;
}

/// A* through tiles and time, from everywhere that the value already is.
bool ModuloRouter::route_wire(Tree& tree, int wire) {
  const Dependence& edge = problem_.dependences[wire];
  goal_ = schedule_.sites[edge.to];
  deadline_ = schedule_.times[edge.to] + edge.rounds * ii_;
  labels_.resize(std::max<size_t>(labels_.size(), label_at(0, deadline_ + 1)));
  queue_.clear();
  ++search_;
  const int since = earliest_branch(tree);
  for (int i = 0; i < std::ssize(tree.points); ++i) {
    if (tree.points[i].time >= since - ii_) reach(tree.points[i], 0, i);
  }
  for (const RoutePoint& point : tree.points) {
    if (point.file >= 0 && point.time >= since) tap_stay(tree, point);
  }
  while (!queue_.empty()) {
    std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
    const int label = INT_MAX - static_cast<int>(queue_.back() & INT_MAX);
    queue_.pop_back();
    if (labels_[label].point.time == deadline_) {
      mark_path(-1);
      ends_[wire].second = keep_path(tree, label);
      return true;
    }
    if (labels_[label].cost < 0) continue;
    expand(label);
    labels_[label].cost = -1;
  }
  mark_path(-1);
  return false;
}

void ModuloRouter::reach(const RoutePoint& point, int cost, int in_tree) {
  const int distance = problem_.fabric.distance(point.site, goal_);
  const int wait = deadline_ - point.time - distance;
  if (wait < 0 || distance == Fabric::kUnreachable) return;
  const int index = label_at(point.site, point.time);
  PathLabel& label = labels_[index];
  if (label.search == search_ && label.cost <= cost) return;
  label = {point, cost, in_tree, search_};
  const int stays = (wait + ii_ - 1) / ii_;
  // The many ways of a long wait cost much the same, so overrating it saves trying them all.
  const int least = cost + distance * kLinkPrice + wait * kRegisterPrice + stays * 2 * kPortPrice +
                    std::max(0, stays - kShortWait) * kLongWaitPrice;
  // Among equals the latest comes first.
  queue_.push_back(static_cast<uint64_t>(least) << 32 | static_cast<uint64_t>(INT_MAX - index));
  std::push_heap(queue_.begin(), queue_.end(), std::greater<>());
}

int ModuloRouter::stay_end(const Tree& tree, const RoutePoint& read) {
  int end = tree.points[read.parent].time;
  for (int at = tree.points[read.parent].last_child; at >= 0; at = tree.points[at].sibling) {
    const RoutePoint& other = tree.points[at];
    if (other.file == read.file && other.reg == read.reg) end = std::max(end, other.time);
  }
  return end;
}

/// Reaches the times at which a stay of the tree could be read once more.
void ModuloRouter::tap_stay(const Tree& tree, const RoutePoint& read) {
  if (read.time != stay_end(tree, read)) return;
  const int since = tree.points[read.parent].time;
  const int parent = label_at(read.site, since);
  int held = 0;
  for (int time = since; time < std::min(since + ii_, deadline_); ++time) {
    if (time >= read.time) {
      const int resource = register_at(read.file, read.reg, time);
      held += kRegisterPrice + history_[resource] + users_[resource] * pressure_;
    }
    reach({read.site, time + 1, parent, -1, read.file, read.reg},
          held + price(read_port(read.file, time), kPortPrice));
  }
}

void ModuloRouter::count_on_path(int label, int change) {
  const RoutePoint& point = labels_[label].point;
  if (point.link >= 0) {
    on_path_[link_at(point.link, point.time - 1)] += change;
  } else {
    on_path_[read_port(point.file, point.time - 1)] += change;
    on_path_[write_port(point.file, labels_[point.parent].point.time)] += change;
  }
  ++work_;
}

/// A route that takes longer than II can get in its own way. So `on_path_` holds the path to the
/// label being expanded, and changes only as far back as that differs from the last one.
void ModuloRouter::mark_path(int label) {
  const auto own = [&](int at) { return at >= 0 && labels_[at].in_tree < 0 ? at : -1; };
  int gone = marked_;
  // Later labels have higher numbers.
  for (int added = marked_ = own(label); gone != added;) {
    int& later = gone > added ? gone : added;
    count_on_path(later, gone > added ? -1 : 1);
    later = own(labels_[later].point.parent);
  }
}

void ModuloRouter::expand(int label) {
  mark_path(label);
  const RoutePoint at = labels_[label].point;
  for (const Fabric::OutgoingLink& exit : problem_.fabric.sites[at.site].exits) {
    reach({exit.to, at.time + 1, label, exit.link},
          labels_[label].cost + price(link_at(exit.link, at.time), kLinkPrice));
  }
  for (int file = first_file_[at.site]; file < first_file_[at.site + 1]; ++file) {
    expand_stays(label, file);
  }
}

void ModuloRouter::expand_stays(int label, int file) {
  const RoutePoint at = labels_[label].point;
  const int last = std::min(at.time + ii_, deadline_ - problem_.fabric.distance(at.site, goal_));
  if (last <= at.time) return;
  work_ += last - at.time;
  int cost = labels_[label].cost + price(write_port(file, at.time), kPortPrice);
  uint8_t free = UINT8_MAX;  // the registers that are free for the whole stay
  for (int time = at.time, now = slot(time); time < last;
       ++time, now = now + 1 == ii_ ? 0 : now + 1) {
    const int cell = file * ii_ + now;
    free &= free_registers_[cell];
    cost += kRegisterPrice + file_history_[cell] + (free == 0 ? pressure_ : 0);
    const int total = cost + price(first_read_ + cell, kPortPrice);
    const PathLabel& known = labels_[label_at(at.site, time + 1)];
    if (known.search != search_ || total < known.cost)
      reach({at.site, time + 1, label, -1, file}, total);
  }
}

/// Adds the path that ends at a label to the tree, and returns its last point.
int ModuloRouter::keep_path(Tree& tree, int label) {
  std::vector<int> path;
  for (; labels_[label].in_tree < 0; label = labels_[label].point.parent) path.push_back(label);
  int parent = labels_[label].in_tree;
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    RoutePoint point = labels_[*step].point;
    point.parent = parent;
    if (point.link >= 0) {
      claim(tree, link_at(point.link, point.time - 1));
    } else {
      claim_stay(tree, point);
    }
    point.sibling =
        std::exchange(tree.points[parent].last_child, static_cast<int>(tree.points.size()));
    parent = static_cast<int>(tree.points.size());
    tree.points.push_back(point);
  }
  return parent;
}

void ModuloRouter::claim_stay(Tree& tree, RoutePoint& read) {
  const int since = tree.points[read.parent].time;
  if (read.reg < 0) read.reg = best_register(read.file, since, read.time);
  const int end = stay_end(tree, read);
  if (end == since) claim(tree, write_port(read.file, since));
  for (int time = end; time < read.time; ++time)
    claim(tree, register_at(read.file, read.reg, time));
  claim(tree, read_port(read.file, read.time - 1));
}

int ModuloRouter::best_register(int file, int from, int to) const {
  int best = 0;
  int lowest = INT_MAX;
  for (int reg = 0; reg < file_sizes_[file] && lowest > 0; ++reg) {
    int cost = 0;
    for (int time = from; time < to && cost < lowest; ++time) {
      const int resource = register_at(file, reg, time);
      cost += users_[resource] * (pressure_ + history_[resource]);
    }
    if (cost >= lowest) continue;
    lowest = cost;
    best = reg;
  }
  return best;
}

std::vector<Hop> ModuloRouter::hops(int wire) const {
  const Fabric& fabric = problem_.fabric;
  const std::vector<RoutePoint>& points = trees_[ends_[wire].first].points;
  std::vector<Hop> found;
  for (RoutePoint at = points[ends_[wire].second]; at.parent >= 0; at = points[at.parent]) {
    if (at.link >= 0) {
      found.push_back({Hop::Kind::link, fabric.link_ids[at.link], -1, at.time - 1});
      continue;
    }
    const int reg = (at.file - first_file_[at.site]) * kRegistersPerFile + at.reg;
    const int id = fabric.array->register_id(fabric.sites[at.site].id, reg);
    for (int time = at.time - 1; time >= points[at.parent].time; --time) {
      found.push_back({Hop::Kind::reg, id, reg, time});
    }
  }
  std::reverse(found.begin(), found.end());
  return found;
}

}  // namespace graft::search
