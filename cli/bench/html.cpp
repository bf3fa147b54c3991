// The report as one page, which loads nothing and has no script.
#include <algorithm>
#include <cmath>

#include "core/clock.hpp"
#include "plot.hpp"
#include "report.hpp"

namespace heddle::cli::bench {
namespace {

using Style = Series::Style;
using Rows = std::vector<const Row*>;

constexpr std::size_t colour_count = 8;
constexpr std::string_view style_sheet = R"(
:root { color-scheme: light dark; --line: #8884; --soft: #777; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 1200px; margin: 0 auto; padding: 8px 20px 40px; }
h1 { margin-bottom: 0; } h2 { margin: 28px 0 4px; border-bottom: 1px solid var(--line); }
p { margin: 6px 0; } .soft { color: var(--soft); }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)); gap: 8px 20px; }
figure { margin: 8px 0; } figure small { display: block; }
svg { width: 100%; } svg text { font-size: 11px; fill: var(--soft); } .grid { stroke: var(--line); }
polyline { fill: none; stroke: currentColor; stroke-width: 2; } circle { fill: currentColor; }
.dashed polyline { stroke-dasharray: 4 3; stroke-width: 1.5; } .dots circle { opacity: .6; }
.dashed circle, .crossover circle { fill: transparent; stroke: currentColor; }
.crossover circle { stroke-width: 2; } .key { margin-right: 16px; white-space: nowrap; font-weight: 600; }
.c0 { color: #2a78c8; } .c1 { color: #1a9e62; } .c2 { color: #dd7a14; } .c3 { color: #c9488f; }
.c4 { color: #8a63d2; } .c5 { color: #14a0b0; } .c6 { color: #a08a1e; } .c7 { color: #888; }
.table { overflow-x: auto; } table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
td, th { padding: 2px 10px; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--line); }
:is(td, th):is(:nth-child(-n+3), :last-child) { text-align: left; } .bad { color: #d33; font-weight: 600; }
summary { cursor: pointer; color: var(--soft); }
)";

/// The rows of each value of one of their names, in order of appearance.
std::vector<Rows> grouped(const Rows& rows, std::string Row::* name) {
  std::vector<Rows> groups;
  for (const Row* row : rows) {
    const auto group =
        std::ranges::find(groups, row->*name, [&](const Rows& g) { return g[0]->*name; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(row);
  }
  return groups;
}

std::string short_number(double value) {
  const int thousands = std::clamp(static_cast<int>(std::log10(value) / 3 + 1e-9), 0, 4);
  return fmt::format("{:.3g}{}", value / std::pow(1000, thousands),
                     std::array{"", "k", "M", "G", "T"}[thousands]);
}

std::string short_time(double seconds) {
  const int thousandths =
      std::clamp(static_cast<int>(std::ceil(-std::log10(seconds) / 3 - 1e-9)), 0, 3);
  return fmt::format("{:.3g} {}s", seconds * std::pow(1000, thousandths),
                     std::array{"", "m", "µ", "n"}[thousandths]);
}

std::string size_title(const Row& row) {
  if (row.suite == "launch") return "calls in a batch";
  if (row.suite == "transfer") return "bytes";
  return row.bytes > 20 * static_cast<double>(row.size) ? "width" : "elements";
}

std::vector<Point> points_of(const Rows& rows, std::optional<double> Row::* time,
                             std::string_view what) {
  std::vector<Point> points;
  for (const Row* row : rows) {
    if (!(row->*time)) continue;
    points.push_back({static_cast<double>(row->size), *(row->*time),
                      fmt::format("{}, {}: {} {}", row->device, row->size, what,
                                  format_seconds(*(row->*time)))});
  }
  return points;
}

/// Where `points` last goes below `cpu`, if it ends there.
std::optional<Point> crossover(const std::vector<Point>& cpu, const std::vector<Point>& points) {
  std::optional<Point> found;
  const Point* before = nullptr;
  double gap_before = 0;
  for (const Point& point : points) {
    const auto rival = std::ranges::find(cpu, point.x, &Point::x);
    if (rival == cpu.end()) continue;
    const double gap = std::log(point.y / rival->y);
    if (gap >= 0) found.reset();
    if (gap < 0 && before && gap_before >= 0) {
      const double part = gap_before / (gap_before - gap);
      found = Point{before->x * std::pow(point.x / before->x, part),
                    before->y * std::pow(point.y / before->y, part)};
    }
    before = &point;
    gap_before = gap;
  }
  return found;
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report) {
    for (const MeasuredDevice& device : report.devices) colour_of(device.id);
  }

  std::string text() {
    Rows rows;
    for (const Row& row : report_.rows) rows.push_back(&row);
    std::string body = fmt::format(
        "<h1>Heddle benchmark</h1><p class=soft>Heddle {}, {}{}. {} results verified, {} skipped, "
        "{} wrong.</p>",
        escaped(report_.heddle), escaped(report_.date), report_.quick ? ", quick run" : "",
        count("verified"), count("skipped"), count("wrong"));
    for (const auto& [id, name, roof] : report_.devices)
      body += fmt::format("<p>{}{} <span class=soft>{}</span></p>", key(id), escaped(name),
                          to_string(roof));
    body += changes() + roofline();
    for (const Rows& suite : grouped(rows, &Row::suite)) body += section(suite);
    return fmt::format(
        R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
        "<title>Heddle benchmark</title><style>{}</style>\n{}</html>\n",
        style_sheet, body);
  }

 private:
  [[nodiscard]] std::ptrdiff_t count(std::string_view status) const {
    return std::ranges::count(report_.rows, status, &Row::status);
  }

  std::size_t colour_of(const std::string& device) {
    if (!std::ranges::contains(coloured_, device)) coloured_.push_back(device);
    const auto index =
        static_cast<std::size_t>(std::ranges::find(coloured_, device) - coloured_.begin());
    // The devices keep their own, however many other contenders there are.
    const std::size_t kept = std::min(report_.devices.size(), colour_count - 3);
    return index < kept ? index : kept + (index - kept) % (colour_count - kept);
  }

  std::string key(const std::string& device) {
    return fmt::format(R"(<span class="key c{}">● {}</span>)", colour_of(device), escaped(device));
  }

  [[nodiscard]] std::string changes() const {
    if (!report_.changes) return "";
    std::string list;
    for (const Change& change : *report_.changes) {
      if (change.is_slower) list += fmt::format("<p class=bad>{}</p>", escaped(to_string(change)));
    }
    return fmt::format("<h2>Against the baseline</h2><p>{} results were compared.{}</p>{}",
                       report_.changes->size(), list.empty() ? " None is slower." : "", list);
  }

  std::string roofline() {
    std::vector<Series> all;
    for (const auto& [id, name, roof] : report_.devices) {
      Series dots{Style::dots, colour_of(id), {}};
      for (const Rows& sizes : timed_cases_on(id)) {
        const Row& row = *sizes.back();
        dots.points.push_back({row.flops / row.bytes, row.flops / row.seconds(),
                               fmt::format("{}: {}, {}", id, row.name, row.size)});
      }
      if (dots.points.empty()) continue;
      const auto [bytes, flops] = roof;
      all.push_back({Style::roof,
                     dots.colour,
                     {{0.05, 0.05 * bytes}, {flops / bytes, flops}, {1000, flops}}});
      all.push_back(std::move(dots));
    }
    const std::string svg =
        plot(all, {"FLOP per byte", short_number}, {"FLOP/s", short_number}, 1160, 320);
    if (svg.empty()) return "";
    return "<h2>Roofline</h2><p class=soft>Each case at its largest size, under the measured rates "
           "of copying and of f32 "
           "multiply-adds. Caches and tensor cores can lift a point above them.</p>" +
           svg;
  }

  [[nodiscard]] std::vector<Rows> timed_cases_on(const std::string& device) const {
    Rows rows;
    for (const Row& row : report_.rows) {
      if (row.device == device && row.kernel_seconds && row.flops > 0 &&
          row.suite != "technologies")
        rows.push_back(&row);
    }
    return grouped(rows, &Row::name);
  }

  std::string chart(const Rows& rows) {
    Rows on_cpu = rows;
    std::erase_if(on_cpu, [](const Row* row) { return row->device != "cpu"; });
    std::vector<Series> all;
    std::string remarks;
    for (const Rows& own : grouped(rows, &Row::device)) {
      const std::string& device = own[0]->device;
      for (const bool is_kernel : {false, true}) {
        const auto time = is_kernel ? &Row::kernel_seconds : &Row::round_trip_seconds;
        if (is_kernel && device == "cpu" && own[0]->round_trip_seconds) continue;
        all.push_back({is_kernel ? Style::dashed : Style::solid, colour_of(device),
                       points_of(own, time, is_kernel ? "kernel" : "round trip")});
        auto crossing = crossover(points_of(on_cpu, time, ""), all.back().points);
        if (!crossing || !std::ranges::contains(report_.devices, device, &MeasuredDevice::id))
          continue;
        crossing->label =
            fmt::format("{} leads from {} {}", device, short_number(std::round(crossing->x)),
                        is_kernel ? "on its own data" : "on host data");
        remarks += fmt::format("<small>{}</small>", escaped(crossing->label));
        all.push_back({Style::crossover, colour_of(device), {*crossing}});
      }
    }
    const std::string svg =
        plot(all, {size_title(*rows[0]), short_number}, {"time of a call", short_time}, 370, 240);
    return svg.empty()
               ? ""
               : fmt::format(
                     "<figure><figcaption><b>{}</b></figcaption>{}<p class=soft>{}</p></figure>",
                     escaped(rows[0]->name), svg, remarks);
  }

  std::string section(const Rows& rows) {
    std::string keys;
    std::string charts;
    std::string table = "<tr>";
    for (const Rows& own : grouped(rows, &Row::device)) keys += key(own[0]->device) + ' ';
    for (const Rows& sizes : grouped(rows, &Row::name)) charts += chart(sizes);
    for (const std::string& cell : table_heading()) table += fmt::format("<th>{}", cell);
    for (const Row* row : rows) {
      table += row->status == "wrong" ? "\n<tr class=bad>" : "\n<tr>";
      for (const std::string& cell : table_cells(report_, *row))
        table += fmt::format("<td>{}", escaped(cell));
    }
    return fmt::format(
        "\n<h2>{}</h2><p>{}<span class=soft>Solid: round trip. Dashed: kernel alone. Ring: it "
        "overtakes the CPU.</span></p>"
        "<div class=charts>{}</div><details><summary>Table</summary><div "
        "class=table><table>{}</table></div></details>",
        escaped(rows[0]->suite), keys, charts, table);
  }

  const Report& report_;
  std::vector<std::string> coloured_;
};

}  // namespace

std::string to_html(const Report& report) { return Page{report}.text(); }

}  // namespace heddle::cli::bench
