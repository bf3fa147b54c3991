// heddle gemm
#include "heddle/gemm.hpp"

#include "arrays.hpp"
#include "heddle/copy.hpp"
#include "heddle/files.hpp"

namespace heddle::cli {

Status run(const ProductOptions& options) {
  const GemmOptions& product = options.product;
  if (product.beta != 0.0 && !options.c) fail_input("--beta needs --c, the matrix that it scales");
  ArrayJob job{
      options.compute, {options.a, options.b, options.c.value_or(options.a)}, {options.output}};
  View a = job.read(0);
  View b = job.read(1);
  View c = options.c ? job.read(2) : View{};
  job.naming_inputs([&] {
    promote(options.c ? std::vector{&a, &b, &c} : std::vector{&a, &b},
            product.alpha.imag() != 0 || product.beta.imag() != 0);
  });

  // A table has two axes even if it is a list of numbers in one row.
  const std::int64_t k = a.shape()[product.transpose_a == Transpose::none ? 1 : 0];
  if (is_table(options.b) && b.shape() == Shape{1, k} && k > 1 &&
      product.transpose_b == Transpose::none)
    b = b.reshape({k});
  Shape shape;
  job.naming_inputs([&] { shape = product_shape(a.shape(), b.shape(), product); });
  if (options.c && c.shape() != shape) {
    const bool same_line =
        is_line(c.shape()) && is_line(shape) && c.shape().size() == shape.size() && c.is_dense();
    if (!same_line)
      fail_input("{} is {}, but the product is {}", options.c->string(), to_string(c.shape()),
                 to_string(shape));
    c = c.reshape(shape);
  }

  const View result = allocate(a.dtype(), shape);
  return job.finish(
      {{options.output, result}}, {},
      [&](Queue& queue) {
        return shape.rank() == 1 ? gemv(queue, a, b, result, product)
                                 : gemm(queue, a, b, result, product);
      },
      [&] { return verify(a, b, result, product, c); },
      [&] {
        Queue queue{"cpu", {.blocking = true}};
        if (options.c) copy(queue, c, result);
      });
}

}  // namespace heddle::cli
