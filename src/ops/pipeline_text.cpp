// A pipeline as the text that Pipeline::parse reads.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/overloaded.hpp"
#include "ops/pipeline_state.hpp"

namespace heddle {
namespace {

std::string list(std::span<const float> numbers) {
  return fmt::format("{}", fmt::join(numbers, ","));
}

std::string rows(const Kernel& kernel) {
  std::vector<std::string> lists;
  for (std::int64_t row = 0; row < kernel.height; ++row)
    lists.push_back(list(std::span{kernel.weights}.subspan(row * kernel.width, kernel.width)));
  return fmt::format("{}", fmt::join(lists, ";"));
}

std::string words_of(const stage::Stage& any) {
  using namespace stage;
  return std::visit(
      Overloaded{
          [](const Correlate& s) { return "correlate kernel=" + rows(s.kernel); },
          [](const Convolve& s) { return "convolve kernel=" + rows(s.kernel); },
          [](const Separable& s) {
            return fmt::format("separable x={} y={}", list(s.x), list(s.y));
          },
          [](const Gaussian& s) {
            return fmt::format("gaussian sigma={} size={}", s.sigma, 2 * s.radius + 1);
          },
          [](const Box& s) { return fmt::format("box size={}", s.size); },
          [](const Sobel& s) {
            return fmt::format("sobel{}", !s.axis ? "" : s.axis == Axis::x ? " axis=x" : " axis=y");
          },
          [](const Mix& s) { return "mix weights=" + list(s.weights); },
          [](const Gray&) { return std::string{"gray"}; },
          [](const Threshold& s) {
            return fmt::format("threshold value={}{}", s.value,
                               s.high ? fmt::format(" high={}", *s.high) : "");
          },
          [](const Scale& s) {
            return fmt::format("scale factor={} offset={}", s.factor, s.offset);
          },
          [](const Abs&) { return std::string{"abs"}; }},
      any);
}

}  // namespace

std::string to_string(const Pipeline& pipeline) {
  std::vector<std::string> stages;
  for (const auto& any : pipeline.state().stages()) {
    std::string& text = stages.emplace_back(words_of(*any));
    std::visit(
        [&](const auto& s) {
          if constexpr (requires { s.border; }) {
            if (s.border != Border::mirror)
              text += fmt::format(" border={}", border_names[static_cast<std::size_t>(s.border)]);
          }
        },
        *any);
  }
  // -0 is the one offset that keeps both zeros.
  return stages.empty() ? "scale factor=1 offset=-0" : fmt::format("{}", fmt::join(stages, " | "));
}

}  // namespace heddle
