// The scalar reference: every op from its definition, in a wider type, with its rounding bound.
// All views are on the host, and have been validated.
#pragma once

#include "heddle/filter.hpp"
#include "ops/gemm_op.hpp"
#include "ops/sort_op.hpp"
#include "ops/vector_op.hpp"

namespace heddle::reference {

void filter(const Pipeline& pipeline, const ConstView& input, const View& output);
void map(const MapOp& op);
void reduce(const ReduceOp& op);
void gemm(const GemmOp& op);
void sort(const SortOp& op);
void scan(const ScanOp& op);
void search(const SearchOp& op);
std::optional<std::int64_t> first_unsorted(const ConstView& keys);

Verification verify(const Pipeline& pipeline, const ConstView& input, const ConstView& output);
Verification verify(Elementwise kind, const ConstView& x, const ConstView& y, const ConstView& out,
                    double alpha);
Verification verify(Reduction kind, const ConstView& x, const ConstView& y, double result);
/// The op's output holds the result, and `before` its old values. `rank` is the caller's own C's.
Verification verify(const GemmOp& op, const ConstView& before, std::size_t rank);
/// In these too the outputs hold the result.
Verification verify(const SortOp& op);
Verification verify(const ScanOp& op);
Verification verify(const SearchOp& op);

}  // namespace heddle::reference
