#include "gpu/filter_passes.hpp"

#include <algorithm>
#include <limits>

#include "core/fail.hpp"
#include "gpu/fused_layout.hpp"
#include "gpu/wide_pass.hpp"

namespace heddle::gpu {
namespace {

constexpr Format between_passes{DType::f32, 16, true};
constexpr double impossible = std::numeric_limits<double>::infinity();
/// Keeps the time to compile one kernel within bounds.
constexpr std::size_t max_steps_in_a_row = 24;

/// Takes the steps one by one, and keeps the cheapest way to go on from the last group.
class Grouper {
 public:
  Grouper(int channels, Format input, Format output, const Target& target)
      : output_(output), target_(target), groups_{{channels, {}, {}, input, output}} {}

  void add(const PointStep& step) {
    Group joined = groups_.back();
    auto& steps = joined.stencils.empty() ? joined.before : joined.stencils.back().after;
    steps.push_back(step);
    const bool allowed =
        steps.size() <= max_steps_in_a_row && !(joined.wide && step.kind == PointStep::Kind::mix);
    Way apart = closed();
    apart.push_back({step.channels, {step}, {}, between_passes, output_});
    go(allowed && cost({joined}) < impossible ? Way{joined} : apart);
  }

  void add(Stencil stencil) {
    stencil.after.clear();
    std::vector<Way> ways;
    if (can_join(stencil)) {
      ways.push_back({groups_.back()});
      ways.back().back().stencils.push_back(stencil);
    }
    if (!is_empty(groups_.back())) ways.push_back(followed_by({stencil}, false));
    // A small window always fits a fused pass, which later steps can then join.
    const bool wide = target_.overrides.wide.value_or(stencil.weights.size() > 32);
    if (stencil.kind == Stencil::Kind::dense && wide) ways.push_back(followed_by({stencil}, true));
    if (stencil.kind == Stencil::Kind::separable) {
      const auto [along_rows, along_columns] = split_separable(stencil);
      ways.push_back(followed_by({along_rows, along_columns}, false));
      if (wide) ways.push_back(followed_by({along_rows, along_columns}, true));
    }
    std::vector<double> costs(ways.size());
    std::ranges::transform(ways, costs.begin(), [&](const Way& way) { return cost(way); });
    go(ways[std::ranges::min_element(costs) - costs.begin()]);
  }

  [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }

 private:
  /// Groups that would replace the last one.
  using Way = std::vector<Group>;

  static bool is_empty(const Group& group) {
    return group.before.empty() && group.stencils.empty();
  }

  /// A wrapping border needs the far side of its input, which only a periodic tile has.
  [[nodiscard]] bool can_join(const Stencil& stencil) const {
    const Group& last = groups_.back();
    const auto wraps = [](const Stencil& s) { return s.border == Border::wrap; };
    return !last.wide && last.stencils.size() < max_steps_in_a_row &&
           (!wraps(stencil) || std::ranges::all_of(last.stencils, wraps));
  }

  [[nodiscard]] Way closed() const {
    Way way{groups_.back()};
    way.back().output = between_passes;
    return way;
  }

  /// The last group, then one group for each stencil.
  [[nodiscard]] Way followed_by(const std::vector<Stencil>& stencils, bool wide) const {
    Way way = is_empty(groups_.back()) ? Way{} : closed();
    for (const Stencil& stencil : stencils) {
      const Format input = way.empty() ? groups_.back().input : between_passes;
      way.push_back({stencil.channels, {}, {stencil}, input, between_passes, wide});
    }
    way.back().output = output_;
    return way;
  }

  [[nodiscard]] double cost(const Way& way) const {
    double total = 0;
    for (const Group& group : way) {
      if (group.wide) {
        total += target_.overrides.wide ? 0 : wide_cycles(group, target_);
      } else {
        const auto layout = lay_out_fused(group, target_);
        total += layout ? layout->cycles : impossible;
      }
    }
    return total;
  }

  void go(const Way& way) {
    groups_.pop_back();
    groups_.append_range(way);
  }

  Format output_;
  const Target& target_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Pass> plan_passes(const FilterPlan& plan, Format input, Format output,
                              const Target& target) {
  Grouper grouper{plan.input_channels, input, output, target};
  for (const PointStep& step : plan.before) grouper.add(step);
  for (const Stencil& stencil : plan.stencils) {
    grouper.add(stencil);
    for (const PointStep& step : stencil.after) grouper.add(step);
  }
  std::vector<Pass> passes;
  for (const Group& group : grouper.groups()) {
    if (group.wide) {
      passes.push_back(make_wide_pass(group, target));
    } else if (const auto layout = lay_out_fused(group, target)) {
      passes.push_back(make_fused_pass(group, target, *layout));
    } else {
      fail_device("filter: no tile fits the device's {} bytes of local memory",
                  target.group_local_bytes);
    }
  }
  return passes;
}

}  // namespace heddle::gpu
