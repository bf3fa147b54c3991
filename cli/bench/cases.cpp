#include "cases.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/hash.hpp"
#include "plain.hpp"

namespace heddle::cli::bench {
namespace {

using Sizes = std::vector<std::int64_t>;

/// Floats lie from -1 to 1.
View random_array(DType dtype, const Shape& shape, int seed = 0) {
  View array = allocate(dtype, shape);
  std::byte* const first = array.data();
  for (std::int64_t at = 0, bytes = array.bytes(); at + 4 <= bytes; at += 4) {
    const auto bits = static_cast<std::int32_t>((Hash{} << at << seed).value >> 32);
    const float number = static_cast<float>(bits) * 0x1p-31F;
    std::memcpy(first + at, dtype == DType::f32 ? static_cast<const void*>(&number) : &bits, 4);
  }
  return array;
}

/// One array of each shape. The first `inputs` are random.
Case over(std::string name, std::int64_t size, DType dtype, const std::vector<Shape>& shapes,
          std::size_t inputs, double flops) {
  Case made{{"", std::move(name), size}, Method::computation, {}, inputs, {}, {}};
  for (const Shape& shape : shapes)
    made.row.bytes += static_cast<double>(shape.size() * size_of(dtype));
  made.row.flops = flops;
  made.arrays = [=] {
    Arrays arrays;
    for (const Shape& shape : shapes)
      arrays.push_back(arrays.size() < inputs
                           ? random_array(dtype, shape, static_cast<int>(arrays.size()))
                           : allocate(dtype, shape));
    return arrays;
  };
  return made;
}

Case addition(std::int64_t n) {
  Case made = over("add", n, DType::f32, {{n}, {n}, {n}}, 2, static_cast<double>(n));
  made.call = [](Queue& queue, const Arrays& a) { return add(queue, a[0], a[1], a[2]); };
  made.check = [](const Arrays& a) { return verify(Elementwise::add, a[0], a[1], a[2]); };
  made.plain = plain_add;
  return made;
}

Case dot_product(std::int64_t n) {
  Case made = over("dot", n, DType::f32, {{n}, {n}, {1}}, 2, 2 * static_cast<double>(n));
  made.call = [](Queue& queue, const Arrays& a) {
    return reduce(queue, Reduction::dot, a[0], a[1], a[2]);
  };
  made.check = [](const Arrays& a) {
    return verify(Reduction::dot, a[0], a[1], *reinterpret_cast<const float*>(a[2].data()));
  };
  return made;
}

Case product(std::int64_t n, bool by_vector) {
  const Shape other = by_vector ? Shape{n} : Shape{n, n};
  Case made = over(by_vector ? "gemv" : "gemm", n, DType::f32, {{n, n}, other, other}, 2,
                   2 * static_cast<double>(n * other.size()));
  made.call = [=](Queue& queue, const Arrays& a) {
    return by_vector ? gemv(queue, a[0], a[1], a[2]) : gemm(queue, a[0], a[1], a[2]);
  };
  made.check = [](const Arrays& a) { return verify(a[0], a[1], a[2]); };
  made.plain = by_vector ? plain_gemv : plain_gemm;
  return made;
}

Case filtering(std::string name, const Pipeline& pipeline, DType dtype, const Shape& shape,
               double flops_a_sample) {
  Case made = over(std::move(name), shape[1], dtype, {shape, shape}, 1,
                   flops_a_sample * static_cast<double>(shape.size()));
  made.call = [=](Queue& queue, const Arrays& a) { return filter(queue, pipeline, a[0], a[1]); };
  made.check = [=](const Arrays& a) { return verify(pipeline, a[0], a[1]); };
  return made;
}

Case convolution(std::int64_t n, int side, bool separable) {
  std::vector<float> weights(separable ? side : side * side);
  for (std::size_t i = 0; i < weights.size(); ++i)
    weights[i] = 1.0F / static_cast<float>(weights.size() + i);
  const Pipeline pipeline = separable ? Pipeline{}.separable(weights, weights, Border::zero)
                                      : Pipeline{}.correlate({side, side, weights}, Border::zero);
  Case made = filtering(fmt::format("{} {}x{}", separable ? "separable" : "direct", side, side),
                        pipeline, DType::f32, {n, n}, 2.0 * side * (separable ? 2 : side));
  made.plain = [=](Technology technology, const Arrays& a) {
    plain_correlation(technology, weights, side, a);
  };
  return made;
}

Case sobel(std::int64_t width) {
  const Shape frame{width * 9 / 16, width, 3};
  Case made = filtering("sobel RGB", Pipeline{}.sobel(), DType::u8, frame, 12);
  made.row.pixels = static_cast<double>(frame[0] * frame[1]);
  return made;
}

Case sorting(std::int64_t n, bool pairs) {
  Case made = over(pairs ? "sort pairs" : "sort keys", n, DType::u32,
                   std::vector<Shape>(pairs ? 4 : 2, {n}), pairs ? 2 : 1, 0);
  made.call = [=](Queue& queue, const Arrays& a) {
    return pairs ? sort(queue, a[0], a[1], a[2], a[3]) : sort(queue, a[0], a[1]);
  };
  made.check = [=](const Arrays& a) {
    return pairs ? verify_sort(a[0], a[1], a[2], a[3]) : verify_sort(a[0], a[1]);
  };
  return made;
}

Case scanning(std::int64_t n) {
  Case made = over("scan", n, DType::u32, {{n}, {n}}, 1, 0);
  made.call = [](Queue& queue, const Arrays& a) { return scan(queue, a[0], a[1]); };
  made.check = [](const Arrays& a) { return verify_scan(a[0], a[1]); };
  return made;
}

Case launches(std::int64_t batch, const char* name, Method method) {
  Case made = addition(1024);
  made.row = {"", name, batch};
  made.method = method;
  return made;
}

Case transfer(std::int64_t bytes, const char* name, Method method) {
  Case made = over(name, bytes, DType::u8, {{bytes}, {bytes}}, 1, 0);
  // A link carries each byte once.
  if (method != Method::device_copy) made.row.bytes /= 2;
  made.method = method;
  made.call = [](Queue& queue, const Arrays& a) { return copy(queue, a[0], a[1]); };
  made.check = [=](const Arrays& a) {
    return Verification{bytes, std::memcmp(a[0].data(), a[1].data(), bytes) != 0, {}};
  };
  return made;
}

}  // namespace

std::vector<Case> cases_of(std::string_view suite, bool quick) {
  std::vector<Case> cases;
  const auto each = [&](const Sizes& few, const Sizes& all, const auto& make, auto... arguments) {
    for (const std::int64_t size : quick ? few : all) cases.push_back(make(size, arguments...));
  };
  const auto lines = [&](const auto& make, auto... arguments) {
    each({1 << 12, 1 << 16, 1 << 20},
         {1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24}, make,
         arguments...);
  };
  const auto images = [&](int side, bool separable) {
    each({256, 512}, {64, 256, 1024, 4096}, convolution, side, separable);
  };
  if (suite == "launch") {
    for (const auto& [name, method] : {std::pair{"queued", Method::queued},
                                       {"waited", Method::waited},
                                       {"replayed", Method::replayed}})
      each({1, 32, 2048}, {1, 2, 8, 32, 128, 512, 2048}, launches, name, method);
  } else if (suite == "transfer") {
    for (const auto& [name, method] : {std::pair{"upload", Method::upload},
                                       {"download", Method::download},
                                       {"upload, locked", Method::locked_upload},
                                       {"download, locked", Method::locked_download},
                                       {"copy", Method::device_copy}})
      each({1 << 16, 1 << 24}, {1 << 12, 1 << 16, 1 << 20, 1 << 24, 1 << 28}, transfer, name,
           method);
  } else if (suite == "vector") {
    lines(addition);
    lines(dot_product);
  } else if (suite == "gemv") {
    each({256, 1024}, {64, 128, 256, 512, 1024, 2048, 4096, 8192}, product, true);
  } else if (suite == "gemm") {
    each({128, 512}, {32, 64, 128, 256, 512, 1024, 2048, 4096}, product, false);
  } else if (suite == "convolution") {
    for (const bool separable : {false, true}) {
      for (int side = 3; side <= 15; side += quick ? 12 : 2) images(side, separable);
    }
  } else if (suite == "sobel") {
    each({1280, 1920}, {320, 640, 1280, 1920, 3840, 7680}, sobel);
  } else if (suite == "sort") {
    lines(sorting, false);
    lines(sorting, true);
  } else if (suite == "scan") {
    lines(scanning);
  } else if (suite == "multi") {
    each({512}, {1024, 4096}, convolution, 15, false);
    each({}, {1024, 2048}, convolution, 31, false);
    each({512}, {1024, 4096}, product, false);
    each({1 << 20}, {1 << 20, 1 << 24}, addition);
    each({}, {1 << 20, 1 << 24}, sorting, true);
    for (Case& made : cases) made.method = Method::shared;
    for (std::size_t i = 0, count = cases.size(); i < count; ++i) {
      Case locked = cases[i];
      locked.method = Method::shared_locked;
      locked.row.name += ", locked";
      cases.push_back(std::move(locked));
    }
  } else {
    each({1 << 20}, {1 << 12, 1 << 18, 1 << 24}, addition);
    each({1024}, {256, 1024, 4096}, product, true);
    each({512}, {64, 256, 1024}, product, false);
    each({512}, {256, 1024, 4096}, convolution, 3, false);
  }
  for (Case& made : cases) {
    made.row.suite = suite;
    if (suite != "technologies") made.plain = {};
  }
  return cases;
}

}  // namespace heddle::cli::bench
