// Fortran's GEMM and GEMV on Heddle, to be preloaded into the reference BLAS testers. It runs on
// the device that HEDDLE_DEVICE names.
#include <cctype>

#include "heddle/heddle.hpp"

namespace {

using namespace heddle;

Queue& queue() {
  static Queue instance{{.blocking = true}};
  return instance;
}

Transpose transpose_of(char letter) {
  return std::toupper(letter) == 'N'   ? Transpose::none
         : std::toupper(letter) == 'T' ? Transpose::transpose
                                       : Transpose::conjugate;
}

/// `rows` and `columns` are those after transposing.
template <class T>
ViewOf<T> stored(T* data, Transpose transpose, int rows, int columns, int leading) {
  if (transpose != Transpose::none) std::swap(rows, columns);
  return matrix(data, rows, columns, Order::column_major, leading);
}

/// With a negative step, the first element is the last in memory.
template <class T>
ViewOf<T> line(T* data, std::int64_t count, std::int64_t step) {
  return {data + (step < 0 ? (1 - count) * step : 0),
          dtype_of<T>,
          {count},
          {step * std::int64_t{sizeof(T)}}};
}

template <class T>
void multiply(const char* form_a, const char* form_b, const int* m, const int* n, const int* k,
              const T* alpha, const T* a, const int* lda, const T* b, const int* ldb, const T* beta,
              T* c, const int* ldc) {
  const GemmOptions options{*alpha, *beta, transpose_of(*form_a), transpose_of(*form_b)};
  gemm(queue(), stored(a, options.transpose_a, *m, *k, *lda),
       stored(b, options.transpose_b, *k, *n, *ldb), stored(c, Transpose::none, *m, *n, *ldc),
       options);
}

template <class T>
void multiply(const char* form, const int* m, const int* n, const T* alpha, const T* a,
              const int* lda, const T* x, const int* x_step, const T* beta, T* y,
              const int* y_step) {
  // Unlike its GEMM, and unlike Heddle, BLAS's GEMV does not scale y if A is empty.
  if (*m == 0 || *n == 0) return;
  const GemmOptions options{*alpha, *beta, transpose_of(*form)};
  const bool plain = options.transpose_a == Transpose::none;
  gemv(queue(), stored(a, Transpose::none, *m, *n, *lda), line(x, plain ? *n : *m, *x_step),
       line(y, plain ? *m : *n, *y_step), options);
}

}  // namespace

#define EXPORT(letter, T)                                                                   \
  extern "C" void letter##gemm_(char* ta, char* tb, int* m, int* n, int* k, T* alpha, T* a, \
                                int* lda, T* b, int* ldb, T* beta, T* c, int* ldc) {        \
    multiply<T>(ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);                      \
  }                                                                                         \
  extern "C" void letter##gemv_(char* t, int* m, int* n, T* alpha, T* a, int* lda, T* x,    \
                                int* incx, T* beta, T* y, int* incy) {                      \
    multiply<T>(t, m, n, alpha, a, lda, x, incx, beta, y, incy);                            \
  }

EXPORT(s, float)
EXPORT(d, double)
EXPORT(c, std::complex<float>)
EXPORT(z, std::complex<double>)
