// The most recent rows of one stencil's input.
#pragma once

#include <cstdint>

#include "ops/rows.hpp"

namespace heddle::cpu {

class RowRing {
 public:
  RowRing() = default;
  RowRing(float* storage, std::int64_t pitch, std::int64_t capacity, std::int64_t image_height)
      : storage_(storage), pitch_(pitch), capacity_(capacity), height_(image_height) {}

  /// Makes room for `wanted`, keeping those of its rows that are here. Gives the others, which the
  /// caller must now write.
  Rows advance_to(Rows wanted) noexcept {
    if (held_.count == height_) return {0, 0};
    const std::int64_t passed = modulo(wanted.first - held_.first, height_);
    const std::int64_t kept = passed <= held_.count ? held_.count - passed : 0;
    head_ = kept > 0 ? modulo(head_ + passed, capacity_) : 0;
    held_ = {wanted.first, std::max(wanted.count, kept)};
    return {modulo(wanted.first + kept, height_), held_.count - kept};
  }

  [[nodiscard]] float* row(std::int64_t y) const noexcept { return storage_ + slot(y) * pitch_; }

  /// Pointers to `count` held rows from `y` on, each moved by `offset`.
  void rows(std::int64_t y, std::int64_t count, std::int64_t offset, const float** out) const {
    for (std::int64_t i = 0, at = slot(y); i < count; ++i) {
      out[i] = storage_ + at * pitch_ + offset;
      if (++at == capacity_) at = 0;
    }
  }

 private:
  [[nodiscard]] std::int64_t slot(std::int64_t y) const noexcept {
    const std::int64_t at =
        head_ + (y >= held_.first ? y - held_.first : y - held_.first + height_);
    return at < capacity_ ? at : at - capacity_;
  }

  float* storage_ = nullptr;
  std::int64_t pitch_ = 0;
  std::int64_t capacity_ = 0;
  std::int64_t height_ = 0;
  Rows held_{0, 0};
  /// The slot of the first held row.
  std::int64_t head_ = 0;
};

}  // namespace heddle::cpu
