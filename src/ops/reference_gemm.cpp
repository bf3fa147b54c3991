// A large product is checked in quadratic time. Multiplying both sides by a vector of random signs
// shows which rows and columns are furthest off, and those are then computed in full. So nothing
// right is ever refused, and a single wrong element stands out from the rounding of its row.
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "core/os.hpp"
#include "core/parallel.hpp"
#include "ops/reference.hpp"
#include "ops/reference_number.hpp"

namespace heddle::reference {
namespace {

/// The work (see work_of) up to which every element is computed.
constexpr double most_work_in_full = 3e8;
constexpr std::int64_t suspect_rows = 6;
constexpr double plainly_wrong = 1e30;

template <class T>
struct Matrix {
  Matrix(const ConstView& view, std::int64_t item, bool conjugated = false)
      : first(view.data() + item * view.strides()[0]),
        row_bytes(view.strides()[1]),
        column_bytes(view.strides()[2]),
        conjugate(conjugated) {}

  [[nodiscard]] const std::byte* address(std::int64_t row, std::int64_t column) const {
    return first + row * row_bytes + column * column_bytes;
  }
  Wide<T> operator()(std::int64_t row, std::int64_t column) const {
    const Wide<T> value = load<T>(address(row, column));
    if constexpr (is_complex(dtype_of<T>)) return conjugate ? std::conj(value) : value;
    return value;
  }

  /// Calls `visit(row, column, value)` in the order in which the elements lie.
  template <class Visit>
  void for_each(std::int64_t rows, std::int64_t columns, const Visit& visit) const {
    const bool by_rows = std::abs(column_bytes) <= std::abs(row_bytes);
    for (std::int64_t outer = 0; outer < (by_rows ? rows : columns); ++outer) {
      for (std::int64_t inner = 0; inner < (by_rows ? columns : rows); ++inner) {
        const auto [row, column] = by_rows ? std::pair{outer, inner} : std::pair{inner, outer};
        visit(row, column, (*this)(row, column));
      }
    }
  }

  const std::byte* first;
  std::int64_t row_bytes;
  std::int64_t column_bytes;
  bool conjugate;
};

/// Cheaper than the modulus, and at most 1.42 times it. 0 for what is not finite.
template <class Number>
auto size_of_term(Number value) {
  return is_finite(value) ? std::abs(std::real(value)) + std::abs(std::imag(value)) : 0;
}

/// One product of a batch. `before` holds C's old values.
template <class T>
class Product {
 public:
  Product(const GemmOp& op, const ConstView& before, std::int64_t item)
      : op_(op),
        a_(op.a, item, op.conjugate_a),
        b_(op.b, item, op.conjugate_b),
        before_(before, item),
        c_(op.output, item) {}

  [[nodiscard]] const Matrix<T>& c() const noexcept { return c_; }

  [[nodiscard]] std::vector<Expected<T>> row(std::int64_t i) const {
    const os::IeeeScope ieee;
    std::vector<Wide<T>> left(op_.k());
    for (std::int64_t p = 0; p < op_.k(); ++p) left[p] = a_(i, p);
    std::vector<Expected<T>> sums(op_.n(), {0, 0});
    b_.for_each(op_.k(), op_.n(), [&](std::int64_t p, std::int64_t j, Wide<T> value) {
      const Wide<T> term = left[p] * value;
      sums[j].value += term;
      sums[j].bound += size_of_term(term);
    });
    const WideReal<T> roundings = (op_.k() + 4.0) * (is_complex(dtype_of<T>) ? 3 : 1);
    const WideReal<T> relative = std::expm1(roundings * unit_roundoff<T>);
    const WideReal<T> scale = std::abs(alpha_);
    for (std::int64_t j = 0; j < op_.n(); ++j) {
      const Wide<T> kept = old(i, j);
      const WideReal<T> magnitude = scale * sums[j].bound + size_of_term(kept);
      sums[j] = {alpha_ * sums[j].value + kept,
                 relative * magnitude + roundings * (1 + scale) * smallest<T>,
                 may_overflow<T>(magnitude) || may_overflow<T>(sums[j].bound)};
    }
    return sums;
  }

  /// The rows whose projection is furthest from the expected one, relative to their size.
  [[nodiscard]] std::vector<std::int64_t> suspects() const {
    const os::IeeeScope ieee;
    const std::int64_t m = op_.m(), n = op_.n(), k = op_.k();
    // An infinity or NaN in A or B reaches a whole row or column. Those take no part in the sums,
    // and it is a finite result there that is suspect.
    std::vector<WideReal<T>> weights(n);
    std::vector<bool> spoilt_column(n), spoilt_row(m);
    b_.for_each(k, n, [&](std::int64_t, std::int64_t j, Wide<T> value) {
      if (!is_finite(value)) spoilt_column[j] = true;
      weights[j] += size_of_term(value);
    });
    std::mt19937 signs{std::random_device{}()};
    // Each column gets the same say, however it is scaled.
    for (auto& weight : weights) weight = (signs() % 2 == 0 ? 1 : -1) / (weight > 0 ? weight : 1);

    std::vector<Expected<T>> inner(k, {0, 0}), residues(m, {0, 0});
    b_.for_each(k, n, [&](std::int64_t p, std::int64_t j, Wide<T> value) {
      if (spoilt_column[j]) return;
      inner[p].value += value * weights[j];
      inner[p].bound += size_of_term(value * weights[j]);
    });
    a_.for_each(m, k, [&](std::int64_t i, std::int64_t p, Wide<T> value) {
      if (!is_finite(value)) spoilt_row[i] = true;
      if (spoilt_row[i]) return;
      residues[i].value += alpha_ * value * inner[p].value;
      residues[i].bound += size_of_term(alpha_ * value) * inner[p].bound;
    });
    std::vector<WideReal<T>> scores(m);
    c_.for_each(m, n, [&](std::int64_t i, std::int64_t j, Wide<T> value) {
      const Wide<T> kept = old(i, j);
      const bool spoilt = spoilt_row[i] || spoilt_column[j];
      if (is_finite(value) == (spoilt || !is_finite(kept))) scores[i] = plainly_wrong;
      if (spoilt) return;
      residues[i].value += (kept - value) * weights[j];
      residues[i].bound += size_of_term(kept * weights[j]);
    });
    for (std::int64_t i = 0; i < m; ++i) {
      if (!spoilt_row[i])
        scores[i] += size_of_term(residues[i].value) / (residues[i].bound + smallest<T>);
    }
    std::vector<std::int64_t> rows(m);
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, std::greater{}, [&](std::int64_t i) { return scores[i]; });
    rows.resize(std::min(m, suspect_rows));
    return rows;
  }

 private:
  [[nodiscard]] Wide<T> old(std::int64_t i, std::int64_t j) const {
    return op_.beta == 0.0 ? Wide<T>{0} : beta_ * before_(i, j);
  }

  const GemmOp& op_;
  Matrix<T> a_, b_, before_, c_;
  Wide<T> alpha_ = scalar_as<T>(op_.alpha);
  Wide<T> beta_ = scalar_as<T>(op_.beta);
};

Verification joined(const std::vector<Verification>& parts) {
  Verification all;
  for (const Verification& part : parts) {
    all.mismatches += part.mismatches;
    if (!all.first) all.first = part.first;
  }
  return all;
}

/// `turned` says that the op is the transpose of the caller's, and `rank` is that of its C.
template <class T>
Verification check_rows(const GemmOp& op, const ConstView& before, bool all, bool turned,
                        std::size_t rank) {
  std::vector<Verification> found(op.batch());
  parallel_for(op.batch(), [&](std::int64_t item) {
    const Product<T> product{op, before, item};
    std::vector<std::int64_t> rows(all ? op.m() : 0);
    std::iota(rows.begin(), rows.end(), 0);
    if (!all) rows = product.suspects();
    std::vector<Verification> by_row(rows.size());
    parallel_for(std::ssize(rows), [&](std::int64_t r) {
      const os::IeeeScope ieee;
      const std::vector<Expected<T>> expected = product.row(rows[r]);
      for (std::int64_t j = 0; j < op.n(); ++j) {
        judge(by_row[r], expected[j], load<T>(product.c().address(rows[r], j)), [&] {
          std::vector index{item, turned ? j : rows[r], turned ? rows[r] : j};
          if (rank < 3) index.erase(index.begin());
          index.resize(rank);
          return index;
        });
      }
    });
    found[item] = joined(by_row);
  });
  return joined(found);
}

}  // namespace

void gemm(const GemmOp& op) {
  visit_product_type(op.dtype(), [&]<class T>(T) {
    parallel_for(op.batch() * op.m(), [&](std::int64_t line) {
      const os::IeeeScope ieee;
      const Product<T> product{op, op.output, line / op.m()};
      const std::vector<Expected<T>> expected = product.row(line % op.m());
      for (std::int64_t j = 0; j < op.n(); ++j) {
        const auto result = static_cast<T>(expected[j].value);
        std::memcpy(const_cast<std::byte*>(product.c().address(line % op.m(), j)), &result,
                    sizeof result);
      }
    });
  });
}

Verification verify(const GemmOp& op, const ConstView& before, std::size_t rank) {
  if (op.output.shape().size() == 0) return {};
  const bool all =
      op.work() <= most_work_in_full || std::min({op.m(), op.n(), op.k()}) <= 4 * suspect_rows;
  Verification result = visit_product_type(op.dtype(), [&]<class T>(T) {
    Verification rows = check_rows<T>(op, before, all, false, rank);
    return all || !rows.passed()
               ? rows
               : check_rows<T>(op.transposed(), before.transposed(), false, true, rank);
  });
  result.samples = op.output.shape().size();
  return result;
}

}  // namespace heddle::reference
