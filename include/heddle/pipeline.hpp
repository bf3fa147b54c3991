// An immutable list of image-filter stages. docs/pipelines.md defines each one.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "heddle/shape.hpp"

namespace heddle {

namespace detail {
class PipelineState;
}

/// What a stage reads past the edge of a row `a b c d`.
enum class Border : std::uint8_t {
  mirror,   ///< d c b | a b c d
  reflect,  ///< c b a | a b c d
  nearest,  ///< a a a | a b c d
  wrap,     ///< b c d | a b c d
  zero,     ///< 0 0 0 | a b c d
};

inline constexpr std::array<std::string_view, 5> border_names{"mirror", "reflect", "nearest",
                                                              "wrap", "zero"};

enum class Axis : std::uint8_t { x, y };

inline constexpr std::int64_t max_kernel_side = std::int64_t{1} << 16;
inline constexpr std::int64_t max_kernel_weights = std::int64_t{1} << 22;
inline constexpr std::int64_t max_stages = 1024;

/// The weights of a two-dimensional kernel, row by row.
struct Kernel {
  /// Throws InputError unless the rows have one length.
  Kernel(std::initializer_list<std::initializer_list<float>> rows);
  /// Throws InputError unless there are `row_count * row_length` values.
  Kernel(std::int64_t row_count, std::int64_t row_length, std::vector<float> values);

  std::int64_t height;
  std::int64_t width;
  std::vector<float> weights;
};

/// How far a pipeline reads from an output pixel, in pixels to each side.
struct Halo {
  std::int64_t x = 0;
  std::int64_t y = 0;
};

/// Each stage method returns a longer pipeline, or throws InputError for a bad parameter. Copies
/// are cheap and share what was planned and compiled, so keep a pipeline that runs often.
class Pipeline {
 public:
  /// No stages: it only converts the element type.
  Pipeline();
  /// Reads text such as "gray | gaussian sigma=1.5 | sobel". `kernel=@FILE` reads that file now.
  static Pipeline parse(std::string_view text);

  [[nodiscard]] Pipeline correlate(Kernel kernel, Border border = Border::mirror) const;
  [[nodiscard]] Pipeline convolve(Kernel kernel, Border border = Border::mirror) const;
  [[nodiscard]] Pipeline separable(std::vector<float> x, std::vector<float> y,
                                   Border border = Border::mirror) const;
  /// The radius is int(4 * sigma + 0.5).
  [[nodiscard]] Pipeline gaussian(double sigma, Border border = Border::mirror) const;
  /// `size` is odd.
  [[nodiscard]] Pipeline gaussian(double sigma, std::int64_t size,
                                  Border border = Border::mirror) const;
  [[nodiscard]] Pipeline box(std::int64_t size, Border border = Border::mirror) const;
  /// The gradient's magnitude.
  [[nodiscard]] Pipeline sobel(Border border = Border::mirror) const;
  /// The signed derivative along one axis.
  [[nodiscard]] Pipeline sobel(Axis axis, Border border = Border::mirror) const;
  /// One weight for each channel.
  [[nodiscard]] Pipeline mix(std::vector<float> weights) const;
  [[nodiscard]] Pipeline gray() const;
  [[nodiscard]] Pipeline threshold(float value, std::optional<float> high = std::nullopt) const;
  [[nodiscard]] Pipeline scale(float factor, float offset = 0) const;
  [[nodiscard]] Pipeline abs() const;

  /// The input's shape, without its channel axis if a stage merges the channels. Throws InputError
  /// if the input is no image of 1 to 4 channels, or a stage does not fit its channels.
  [[nodiscard]] Shape output_shape(const Shape& input) const;
  [[nodiscard]] Halo halo() const;

  [[nodiscard]] const detail::PipelineState& state() const noexcept { return *state_; }

 private:
  explicit Pipeline(std::shared_ptr<const detail::PipelineState> state) noexcept;
  template <class NextStage>
  Pipeline then(NextStage stage) const;

  std::shared_ptr<const detail::PipelineState> state_;
};

/// Text from which Pipeline::parse makes the same pipeline, with every kernel written out.
std::string to_string(const Pipeline& pipeline);

}  // namespace heddle
