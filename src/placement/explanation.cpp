#include "placement/explanation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/clock.hpp"

namespace heddle {
namespace placement {
namespace {

std::string reason_for(std::span<const Candidate> candidates, const Choice& choice) {
  switch (choice.reason) {
    case Choice::Reason::fastest: return "it is predicted to be the fastest";
    case Choice::Reason::trial:
      return "a trial, because this call repeats and the predictions are close";
    case Choice::Reason::shared:
      return fmt::format("together they are predicted to take {}", format_seconds(choice.seconds));
    case Choice::Reason::listed: return "as named, or where the arrays are";
    case Choice::Reason::too_small: return "there is too little work to share";
    case Choice::Reason::not_yet_paid: break;
  }
  const Candidate* rival = nullptr;
  for (const Candidate& other : candidates) {
    if (other.excluded.empty() && (!rival || other.seconds() < rival->seconds())) rival = &other;
  }
  const double gain = choice.seconds - rival->seconds();
  return fmt::format("{} would save {} a call, which pays for getting it ready after {:.0f} more",
                     rival->profile->info.id, format_seconds(gain),
                     std::max((rival->once_seconds() - rival->credit_seconds) / gain - 1, 1.0));
}

}  // namespace

Placement explain(std::string_view op, std::span<const Candidate> candidates, const Choice& choice,
                  bool calibrated) {
  Placement placement{std::string{op}, {}, {}, reason_for(candidates, choice), calibrated};
  for (const Candidate& c : candidates) {
    const std::string& id = c.profile->info.id;
    placement.predictions.push_back(
        {id, c.start_seconds, c.compile_seconds, c.move_seconds,
         std::min(c.credit_seconds, c.once_seconds()), c.correction * c.transfer_seconds,
         c.correction * c.kernel_seconds, c.share, std::string{c.excluded}});
    if (c.share > 0) placement.chosen.push_back(id);
  }
  return placement;
}

}  // namespace placement

std::string to_string(const Placement& placement) {
  constexpr std::string_view row = "  {:<10}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}{:>10}{}{}\n";
  std::string text =
      fmt::format("{}, {}:\n", placement.op,
                  placement.calibrated ? "predicted from the machine's profile"
                                       : "predicted from estimates; 'heddle calibrate' measures");
  text += fmt::format(row, "device", "start", "compile", "move", "transfer", "kernel", "total",
                      "credit", "", "");
  for (const Prediction& p : placement.predictions) {
    const auto shown = [](double seconds) { return seconds > 0 ? format_seconds(seconds) : "-"; };
    const std::string note = p.share > 0 ? fmt::format("<- {:.0f}%", 100 * p.share) : p.excluded;
    text += fmt::format(row, p.device, shown(p.start), shown(p.compile), shown(p.move),
                        shown(p.transfer), shown(p.kernel), shown(p.total()), shown(p.credit),
                        note.empty() ? "" : "  ", note);
  }
  return text +
         fmt::format("  chosen: {}: {}", fmt::join(placement.chosen, ", "), placement.reason);
}

}  // namespace heddle
