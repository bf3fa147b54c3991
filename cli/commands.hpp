// The commands and their options. docs/command-line.md describes them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "heddle/dtype.hpp"
#include "heddle/gemm.hpp"
#include "heddle/sort.hpp"
#include "status.hpp"

namespace heddle::cli {

/// The flags of every command that computes.
struct ComputeOptions {
  std::optional<std::string> device = {};
  bool verify = false;
  int repeat = 1;
  bool json = false;
  std::optional<std::filesystem::path> trace = {};
  bool explain = false;
};

struct FilterOptions {
  ComputeOptions compute;
  std::string pipeline;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  std::optional<DType> type;
  /// The extension of the files in an output folder.
  std::optional<std::string> format;
};

struct VectorOptions {
  ComputeOptions compute;
  std::string op;
  std::filesystem::path x;
  std::optional<std::filesystem::path> y;
  std::optional<std::filesystem::path> output;
  std::optional<double> alpha;
};

struct ProductOptions {
  ComputeOptions compute;
  std::filesystem::path a;
  std::filesystem::path b;
  std::optional<std::filesystem::path> c;
  std::filesystem::path output;
  GemmOptions product;
};

struct SortCommand {
  ComputeOptions compute;
  std::filesystem::path keys;
  std::filesystem::path output;
  std::optional<std::filesystem::path> values;
  std::optional<std::filesystem::path> values_output;
  std::optional<std::filesystem::path> indices_output;
  SortOptions order;
};

struct ScanCommand {
  ComputeOptions compute;
  std::filesystem::path input;
  std::filesystem::path output;
  bool inclusive = false;
};

struct BoundsCommand {
  ComputeOptions compute;
  std::filesystem::path sorted;
  std::filesystem::path output;
  std::int64_t buckets = 0;
};

struct CompareOptions {
  std::filesystem::path a;
  std::filesystem::path b;
  /// Wide enough for every 64-bit integer.
  long double epsilon = 0;
  double fraction = 0;
  std::optional<std::filesystem::path> diff;
  std::optional<DType> raw;
  bool json = false;
};

struct DemoOptions {
  ComputeOptions compute{.verify = true, .repeat = 5};
  std::filesystem::path folder = "heddle-demo";
};

struct DevicesOptions {
  bool json = false;
};

struct CalibrateOptions {
  bool json = false;
};

struct BreakevenOptions {
  std::vector<std::string> ops;
  bool json = false;
};

struct DoctorOptions {
  double timeout = 10;
  bool json = false;
};

struct BenchOptions {
  std::vector<std::string> suites;
  std::string devices = "all";
  bool quick = false;
  std::optional<std::filesystem::path> html;
  std::optional<std::filesystem::path> baseline;
  double tolerance = 0.5;
  /// A report to show, in place of measuring.
  std::optional<std::filesystem::path> stored;
  bool json = false;
};

Status run(const FilterOptions& options);
Status run(const VectorOptions& options);
Status run(const ProductOptions& options);
Status run(const SortCommand& options);
Status run(const ScanCommand& options);
Status run(const BoundsCommand& options);
Status run(const CompareOptions& options);
Status run(const DemoOptions& options);
Status run(const DevicesOptions& options);
Status run(const CalibrateOptions& options);
Status run(const BreakevenOptions& options);
Status run(const DoctorOptions& options);
Status run(const BenchOptions& options);

/// Reads the arguments and runs the command that they name.
Status run_command_line(int argc, const char* const* argv);

}  // namespace heddle::cli
