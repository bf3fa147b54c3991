// The stages that a pipeline's text can name.
#include <algorithm>
#include <vector>

#include "core/fail.hpp"
#include "heddle/pipeline.hpp"
#include "text/arguments.hpp"
#include "text/syntax.hpp"
#include "text/wording.hpp"

namespace heddle {
namespace {

using text::Arguments;

struct StageSyntax {
  std::string_view name;
  std::vector<std::string_view> parameters;
  Pipeline (*append)(const Pipeline&, const Arguments&);
};

std::vector<StageSyntax> stage_table() {
  return {
      {"correlate",
       {"kernel", "border"},
       [](const Pipeline& p, const Arguments& a) { return p.correlate(a.kernel(), a.border()); }},
      {"convolve",
       {"kernel", "border"},
       [](const Pipeline& p, const Arguments& a) { return p.convolve(a.kernel(), a.border()); }},
      {"separable",
       {"x", "y", "border"},
       [](const Pipeline& p, const Arguments& a) {
         return p.separable(a.list("x"), a.list("y"), a.border());
       }},
      {"gaussian",
       {"sigma", "size", "border"},
       [](const Pipeline& p, const Arguments& a) {
         return a.has("size") ? p.gaussian(a.number("sigma"), a.whole("size"), a.border())
                              : p.gaussian(a.number("sigma"), a.border());
       }},
      {"box",
       {"size", "border"},
       [](const Pipeline& p, const Arguments& a) { return p.box(a.whole("size"), a.border()); }},
      {"sobel",
       {"axis", "border"},
       [](const Pipeline& p, const Arguments& a) {
         return a.has("axis") ? p.sobel(a.axis(), a.border()) : p.sobel(a.border());
       }},
      {"mix",
       {"weights"},
       [](const Pipeline& p, const Arguments& a) { return p.mix(a.list("weights")); }},
      {"gray", {}, [](const Pipeline& p, const Arguments&) { return p.gray(); }},
      {"threshold",
       {"value", "high"},
       [](const Pipeline& p, const Arguments& a) {
         return a.has("high") ? p.threshold(a.single("value"), a.single("high"))
                              : p.threshold(a.single("value"));
       }},
      {"scale",
       {"factor", "offset"},
       [](const Pipeline& p, const Arguments& a) {
         return p.scale(a.single("factor"), a.has("offset") ? a.single("offset") : 0);
       }},
      {"abs", {}, [](const Pipeline& p, const Arguments&) { return p.abs(); }},
  };
}

const StageSyntax& find_stage(const std::vector<StageSyntax>& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &StageSyntax::name);
  if (found != table.end()) return *found;
  std::vector<std::string_view> names(table.size());
  std::ranges::transform(table, names.begin(), &StageSyntax::name);
  fail_input("unknown stage {}; {}", text::excerpt(name), text::advice(name, names));
}

}  // namespace

Pipeline Pipeline::parse(std::string_view text) {
  if (text::trim(text).empty()) fail_input("the pipeline is empty; try 'gaussian sigma=2'");
  const std::vector<StageSyntax> table = stage_table();
  text::Scanner scanner{text};
  Pipeline pipeline;
  int position = 0;
  do {
    ++position;
    const std::string_view name = scanner.stage_name();
    if (name.empty()) fail_input("stage {} of the pipeline has no name", position);
    const StageSyntax& stage = find_stage(table, name);
    pipeline = stage.append(pipeline, Arguments{stage.name, stage.parameters, scanner});
  } while (scanner.next_stage());
  return pipeline;
}

}  // namespace heddle
