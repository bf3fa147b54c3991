#include "support/filter_cases.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <limits>

#include "cpu/filter.hpp"
#include "support/dice.hpp"

namespace heddle::test {
namespace {

/// Of both signs, and adding up to about 1, so that results seldom saturate.
std::vector<float> draw_weights(Dice& dice, std::int64_t count, bool with_zeros = false) {
  std::vector<float> values(count);
  for (float& value : values) {
    value = with_zeros && dice.below(3) == 0 ? 0 : dice.between(-1, 3) / static_cast<float>(count);
  }
  return values;
}

constexpr int stage_kinds = 12;

void add_stage(FilterCase& test, std::int64_t& channels, std::int64_t kind, Border border,
               Dice& dice) {
  Pipeline& pipeline = test.pipeline;
  const auto side = [&] {
    return dice.one_of<std::int64_t>({1, 2, 3, 3, 3, 4, 5, 5, 7, 8, 11, 16, 23});
  };
  const std::int64_t width = dice.below(12) == 0 ? 97 + dice.below(120) : side();
  const std::int64_t height = width < 8 && dice.below(12) == 0 ? 60 + dice.below(80) : side();
  const float level = test.input_type == DType::u16 ? 30000 : 120;
  const auto note = [&](std::string_view name) {
    test.description +=
        fmt::format("{}({}x{}, border {}) ", name, width, height, static_cast<int>(border));
  };
  if (kind <= 1) {
    const Kernel kernel{height, width, draw_weights(dice, width * height, dice.below(3) == 0)};
    pipeline = kind == 0 ? pipeline.correlate(kernel, border) : pipeline.convolve(kernel, border);
    note(kind == 0 ? "correlate" : "convolve");
  } else if (kind == 2) {
    const auto along_rows = draw_weights(dice, width, dice.below(4) == 0);
    pipeline = pipeline.separable(along_rows, draw_weights(dice, height), border);
    note("separable");
  } else if (kind == 3) {
    const double sigma = dice.between(0.3F, 3);
    pipeline = dice.below(2) == 0 ? pipeline.gaussian(sigma, border)
                                  : pipeline.gaussian(sigma, width | 1, border);
    note("gaussian");
  } else if (kind == 4) {
    pipeline = pipeline.box(width, border);
    note("box");
  } else if (kind <= 6) {
    pipeline = kind == 5 ? pipeline.sobel(border)
                         : pipeline.sobel(dice.one_of({Axis::x, Axis::y}), border);
    note(kind == 5 ? "sobel" : "sobel-axis");
  } else if (kind <= 8) {
    const bool gray = kind == 8 && channels % 2 == 1;
    pipeline = gray ? pipeline.gray() : pipeline.mix(draw_weights(dice, channels));
    channels = 1;
    test.description += gray ? "gray " : "mix ";
  } else if (kind == 9) {
    pipeline = pipeline.threshold(level, dice.below(2) == 0 ? std::optional{200.5F} : std::nullopt);
    test.description += "threshold ";
  } else {
    pipeline = kind == 10 ? pipeline.scale(dice.between(-2, 2), level) : pipeline.abs();
    test.description += kind == 10 ? "scale " : "abs ";
  }
}

}  // namespace

std::vector<FilterCase> filter_cases(int first, int count, std::int64_t longest_side) {
  std::vector<FilterCase> cases;
  for (int index = first; index < first + count; ++index) {
    Dice dice{static_cast<std::uint32_t>(index)};
    FilterCase test;
    test.description = fmt::format("case {}: ", index);
    test.input_type = dice.one_of({DType::u8, DType::u16, DType::f32, DType::f32});
    test.output_type = dice.one_of(
        {test.input_type, test.input_type, DType::f32, DType::f32, DType::u8, DType::u16});
    test.extreme = test.input_type == DType::f32 && dice.below(3) == 0;
    const auto layout = [&] {
      return static_cast<Layout>(dice.below(2) == 0 ? dice.below(3) : dice.below(layout_count));
    };
    test.input_layout = layout();
    test.output_layout = layout();
    test.input_on_device = dice.below(4) != 0;
    test.output_on_device = dice.below(4) != 0;

    // Any 60 cases in a row start with every stage under every border.
    const std::int64_t channels = 1 + dice.below(4);
    std::int64_t channels_now = channels;
    const auto main_border = static_cast<Border>(index % 5);
    add_stage(test, channels_now, index % stage_kinds, main_border, dice);
    for (std::int64_t more = dice.one_of({0, 0, 1, 1, 2, 3, 4}); more > 0; --more) {
      const Border border = dice.below(2) == 0 ? main_border : static_cast<Border>(dice.below(5));
      add_stage(test, channels_now, dice.below(stage_kinds), border, dice);
    }

    // Widths keep one remainder, so that a GPU compiles once for all the shapes.
    const std::int64_t remainder = dice.one_of({0, 1, 1, 2, 3});
    for (const auto& [tallest, widest] :
         {std::pair{longest_side, longest_side}, {longest_side, 4}, {3, longest_side}, {9, 12}}) {
      const std::int64_t height = tallest - dice.below(std::max<std::int64_t>(tallest / 2, 3));
      const std::int64_t width = std::max<std::int64_t>(
          (widest - 1 - dice.below(widest / 2)) / 4 * 4 + remainder, remainder == 0 ? 4 : 1);
      FilterCase& shaped = cases.emplace_back(test);
      shaped.shape = {height, width, channels};
      shaped.verifiable = shaped.shape.size() < 200'000;
      shaped.description += fmt::format(
          "on {} {} (layout {}, device {}) to {} (layout {}, device {})", to_string(shaped.shape),
          name_of(test.input_type), static_cast<int>(test.input_layout), test.input_on_device,
          name_of(test.output_type), static_cast<int>(test.output_layout), test.output_on_device);
    }
  }
  return cases;
}

View random_image(DType dtype, const Shape& shape, std::uint32_t seed, bool extreme) {
  using Limits = std::numeric_limits<float>;
  Dice dice{seed};
  View image = allocate(dtype, shape);
  visit_real(dtype, [&]<class T>(T /*zero*/) {
    const std::span samples{reinterpret_cast<T*>(image.data()),
                            static_cast<std::size_t>(shape.size())};
    for (T& sample : samples) {
      sample = std::is_integral_v<T> ? static_cast<T>(dice.below(1 << 16))
                                     : static_cast<T>(dice.between(-40, 300));
    }
    if constexpr (std::is_same_v<T, float>) {
      if (!extreme) return;
      // A stretch of subnormals, so that sums of them stay subnormal.
      for (float& sample : samples.first(samples.size() / 4)) sample *= 0x1p-140F;
      for (std::int64_t i = 0; i < shape.size() / 500 + 1; ++i) {
        samples[dice.below(shape.size())] =
            dice.one_of({Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(),
                         Limits::max(), -3e20F, -0.0F});
      }
    }
  });
  return image;
}

RunFilter run_on(Queue& queue) {
  return [&queue](const Pipeline& pipeline, const ConstView& input, const View& output) {
    filter(queue, pipeline, input, output).wait();
  };
}

testing::AssertionResult conforms(const FilterCase& test, const Device& device,
                                  const RunFilter& run) {
  const auto failure = [&](const std::string& what) {
    return testing::AssertionFailure() << test.description << ": " << what;
  };
  const auto place = [&](bool on_device) {
    return on_device ? std::optional{device} : std::nullopt;
  };
  const View samples = random_image(test.input_type, test.shape, test.shape.size(), test.extreme);
  const Shape output_shape = test.pipeline.output_shape(test.shape);
  GuardedArray input{test.input_type, test.shape, test.input_layout, place(test.input_on_device)};
  const GuardedArray output{test.output_type, output_shape, test.output_layout,
                            place(test.output_on_device)};
  input.assign(samples);

  run(test.pipeline, input.view(), output.view());

  const View result = output.samples();
  if (!output.guards_intact()) return failure("it wrote outside the output");
  if (!input.guards_intact() || !same_bits(input.samples(), samples))
    return failure("it changed the input");
  if (test.verifiable) {
    if (const auto check = verify(test.pipeline, samples, result); !check.passed())
      return failure(to_string(check));
  }
  const View expected = allocate(test.output_type, output_shape);
  cpu::filter({test.pipeline, samples, expected});
  if (!same_bits(result, expected)) return failure("its bits differ from the CPU's");
  return testing::AssertionSuccess();
}

}  // namespace heddle::test
