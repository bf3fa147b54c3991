#include <algorithm>
#include <vector>

#include "core/os.hpp"
#include "ops/reference.hpp"
#include "ops/reference_number.hpp"

namespace heddle::reference {
namespace {

using Index = std::array<std::int64_t, max_rank>;

template <class Visit>
void for_each_index(const Shape& shape, const Visit& visit) {
  const os::IeeeScope ieee;
  for (Index i{}; i[0] < shape[0] && shape.size() > 0; ++i[0]) {
    for (i[1] = 0; i[1] < shape[1]; ++i[1]) {
      for (i[2] = 0; i[2] < shape[2]; ++i[2]) {
        for (i[3] = 0; i[3] < shape[3]; ++i[3]) visit(i);
      }
    }
  }
}

const std::byte* address(const ConstView& view, const Index& i) {
  const Strides& s = view.strides();
  return view.data() + i[0] * s[0] + i[1] * s[1] + i[2] * s[2] + i[3] * s[3];
}

/// One IEEE operation has one right result, so nothing wider is needed.
template <class T>
T apply(Elementwise kind, T alpha, const ConstView& xs, const ConstView& ys, const Index& i) {
  const T x = load<T>(address(xs, i));
  const T y = load<T>(address(ys, i));
  if (kind == Elementwise::axpy) return std::fma(alpha, x, y);
  return kind == Elementwise::add ? x + y : (kind == Elementwise::sub ? x - y : x * y);
}

template <class T>
Expected<T> extreme(bool greatest, const ConstView& xs) {
  const auto rank = [&](T v) { return std::pair{greatest ? v : -v, std::signbit(v) != greatest}; };
  T best = load<T>(xs.data());
  for_each_index(xs.shape(), [&](const Index& i) {
    const T x = load<T>(address(xs, i));
    if (!std::isnan(best) && (std::isnan(x) || rank(x) > rank(best))) best = x;
  });
  return {best, 0};
}

template <class T>
Expected<T> expect(Reduction kind, const ConstView& xs, const ConstView& ys) {
  if (kind == Reduction::min || kind == Reduction::max)
    return extreme<T>(kind == Reduction::max, xs);
  WideSum<T> terms;
  for_each_index(xs.shape(), [&](const Index& i) {
    const Wide<T> x = load<T>(address(xs, i));
    terms += kind == Reduction::sum ? x : x * load<T>(address(kind == Reduction::dot ? ys : xs, i));
  });
  const Wide<T> sum = terms.value();
  const Wide<T> magnitude = terms.magnitude;
  constexpr Wide<T> relative = 2 * longest_plain_sum * unit_roundoff<T>;
  if (kind == Reduction::norm)
    return {std::sqrt(sum), relative * std::sqrt(magnitude) + smallest<T>};
  const Wide<T> lost_to_underflow = kind == Reduction::dot ? smallest<T> * xs.shape().size() : 0;
  return {sum, relative * magnitude + lost_to_underflow, may_overflow<T>(magnitude)};
}

}  // namespace

void map(const MapOp& op) {
  visit_floating(op.x.dtype(), [&]<class T>(T) {
    for_each_index(op.x.shape(), [&](const Index& i) {
      const T result = apply<T>(op.kind, op.alpha, op.x, op.y, i);
      std::memcpy(const_cast<std::byte*>(address(op.output, i)), &result, sizeof result);
    });
  });
}

void reduce(const ReduceOp& op) {
  const os::IeeeScope ieee;
  visit_floating(op.x.dtype(), [&]<class T>(T) {
    const auto result = static_cast<T>(expect<T>(op.kind, op.x, op.y).value);
    std::memcpy(op.output.data(), &result, sizeof result);
  });
}

Verification verify(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out,
                    double alpha) {
  Verification verification{x.shape().size(), 0, std::nullopt};
  visit_floating(x.dtype(), [&]<class T>(T) {
    for_each_index(x.shape(), [&](const Index& i) {
      judge(verification, Expected<T>{apply<T>(kind, alpha, x, y, i), 0}, load<T>(address(out, i)),
            [&] { return std::vector(i.begin(), i.begin() + x.shape().rank()); });
    });
  });
  return verification;
}

Verification verify(Reduction kind, const ConstView& x, const ConstView& y, double result) {
  const os::IeeeScope ieee;
  Verification verification{1, 0, std::nullopt};
  visit_floating(x.dtype(), [&]<class T>(T) {
    judge(verification, expect<T>(kind, x, y), static_cast<T>(result),
          [] { return std::vector<std::int64_t>{}; });
  });
  return verification;
}

}  // namespace heddle::reference
