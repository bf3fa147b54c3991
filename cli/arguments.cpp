// The command line's grammar. The only file that includes CLI11, which is slow to compile.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "bench/cases.hpp"
#include "commands.hpp"
#include "heddle/version.hpp"

namespace heddle::cli {
namespace {

constexpr int max_repeats = 1'000'000;

// Paths go through plain strings, because CLI11 would read a path as a quoted word.
template <class Target>
CLI::Option* add_text(CLI::App& command, const char* name, Target& target, const char* help) {
  return command
      .add_option_function<std::string>(
          name, [&target](const std::string& text) { target = text; }, help)
      ->type_name("");
}

CLI::Option* add_type(CLI::App& command, const char* name, std::optional<DType>& type,
                      const char* help) {
  return command
      .add_option_function<std::string>(
          name, [&type](const std::string& text) { type = parse_dtype(text); }, help)
      ->type_name("TYPE");
}

void add_output(CLI::App& command, std::filesystem::path& output, const char* help) {
  add_text(command, "-o,--output", output, help)->type_name("FILE")->required();
}

/// Left alone, CLI11 takes an empty value for 0, and a leading 0 for octal.
void tighten_numbers(CLI::App& command) {
  for (CLI::Option* option : command.get_options(
           [](auto* o) { return o->nonpositional() && o->get_expected_min() > 0; })) {
    const bool is_count = option->get_type_name() == "N";
    option->transform([is_count](const std::string& text) {
      if (text.empty()) throw CLI::ValidationError{"it is empty"};
      return is_count ? text.substr(std::min(text.find_first_not_of('0'), text.size() - 1)) : text;
    });
  }
}

void add_json(CLI::App& command, bool& json) {
  command.add_flag("--json", json, "Print one JSON value and nothing else");
}

void add_compute(CLI::App& command, ComputeOptions& options) {
  add_text(command, "--device", options.device,
           "cpu, cuda:N, opencl:N, reference, auto, all, or a comma list")
      ->type_name("ID");
  command.add_flag("--verify", options.verify, "Check the result against the reference");
  command.add_flag("--explain", options.explain,
                   "Show each device's predicted time, and the choice");
  command.add_option("--repeat", options.repeat, "Compute this often and give the median time")
      ->check(CLI::Range(1, max_repeats).description(""))
      ->type_name("N");
  add_text(command, "--trace", options.trace, "Write a timeline in Chrome's trace format")
      ->type_name("FILE");
  add_json(command, options.json);
}

void declare(CLI::App& command, FilterOptions& options) {
  add_text(command, "pipeline", options.pipeline, "Such as \"gray | gaussian sigma=1.5 | sobel\"")
      ->required();
  command
      .add_option_function<std::vector<std::string>>(
          "inputs",
          [&options](const std::vector<std::string>& names) {
            options.inputs.assign(names.begin(), names.end());
          },
          "Images, arrays, or folders of them")
      ->type_name("")
      ->required();
  add_text(command, "-o,--output", options.output, "A file, or a folder for several inputs")
      ->type_name("PATH")
      ->required();
  add_type(command, "--type", options.type, "The output's samples; by default as the input's")
      ->check(CLI::IsMember({"u8", "u16", "f32"}));
  add_text(command, "--format", options.format, "The format of the files in an output folder")
      ->type_name("EXT");
  add_compute(command, options.compute);
  command.footer(R"(Stages:
  gaussian sigma=S [size=K]      box size=K                sobel [axis=x|y]
  correlate kernel=1,2;3,4       convolve kernel=@FILE     separable x=1,2,1 y=1,0,-1
  gray                           mix weights=A,B,C         abs
  threshold value=T [high=H]     scale factor=A [offset=B]
The first six also take border=mirror|reflect|nearest|wrap|zero.)");
}

void declare(CLI::App& command, VectorOptions& options) {
  add_text(command, "op", options.op, "add, sub, mul or axpy; dot, sum, min, max or norm")
      ->required();
  add_text(command, "x", options.x, "An array")->required();
  add_text(command, "y", options.y, "Another of the same shape, where the op takes two");
  add_text(command, "-o,--output", options.output, "For the result of an element-wise op")
      ->type_name("FILE");
  command.add_option("--alpha", options.alpha, "The factor in axpy, A*X + Y; by default 1")
      ->type_name("A");
  add_compute(command, options.compute);
}

void declare(CLI::App& command, ProductOptions& options) {
  GemmOptions& product = options.product;
  const auto add_factor = [&](const char* name, std::complex<double>& factor, const char* help) {
    return command.add_option(name, factor, help)
        ->type_size(1)
        ->delimiter('\0')
        ->type_name("NUMBER");
  };
  const auto add_transpose = [&](const char* name, Transpose& transpose, Transpose chosen,
                                 const char* help) {
    command.add_flag_callback(
        name, [&transpose, chosen] { transpose = std::max(transpose, chosen); }, help);
  };
  add_text(command, "a", options.a, "A matrix, or a batch of them")->required();
  add_text(command, "b", options.b, "Another, or a vector")->required();
  add_output(command, options.output, "For alpha*A*B + beta*C");
  add_factor("--alpha", product.alpha, "Such as 2 or 1+2i; by default 1");
  add_text(command, "--c", options.c, "The matrix that beta scales")
      ->type_name("FILE")
      ->needs(add_factor("--beta", product.beta, "By default 0"));
  add_transpose("--transpose-a", product.transpose_a, Transpose::transpose, "Use A's transpose");
  add_transpose("--transpose-b", product.transpose_b, Transpose::transpose, "Use B's transpose");
  add_transpose("--adjoint-a", product.transpose_a, Transpose::conjugate,
                "Use A's conjugate transpose");
  add_transpose("--adjoint-b", product.transpose_b, Transpose::conjugate,
                "Use B's conjugate transpose");
  command
      .add_option_function<std::string>(
          "--engine", [&product](const std::string& name) { product.engine = parse_engine(name); },
          "auto, native, cblas, cublas, tensor or clblast")
      ->type_name("NAME");
  add_compute(command, options.compute);
}

void declare(CLI::App& command, SortCommand& options) {
  add_text(command, "keys", options.keys, "One row or column of numbers")->required();
  add_output(command, options.output, "For the sorted keys");
  command.add_flag("--descending", options.order.descending, "Equal keys still keep their order");
  auto* values = add_text(command, "--values", options.values, "One for each key, to move with it")
                     ->type_name("FILE");
  values->needs(add_text(command, "--values-out", options.values_output, "For the moved values")
                    ->type_name("FILE")
                    ->needs(values));
  add_text(command, "--indices-out", options.indices_output, "For where each sorted key came from")
      ->type_name("FILE");
  add_compute(command, options.compute);
}

void declare(CLI::App& command, ScanCommand& options) {
  add_text(command, "input", options.input, "One row or column of numbers")->required();
  add_output(command, options.output, "For the sums");
  command.add_flag("--inclusive", options.inclusive, "Each sum takes in its own element");
  add_compute(command, options.compute);
}

void declare(CLI::App& command, BoundsCommand& options) {
  add_text(command, "sorted", options.sorted, "Keys in ascending order")->required();
  command.add_option("--buckets", options.buckets, "Look up the keys 0 to N-1")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{1} << 40).description(""))
      ->type_name("N")
      ->required();
  add_output(command, options.output, "For 3 x N: the lower bound, upper bound and count of each");
  add_compute(command, options.compute);
}

void declare(CLI::App& command, CompareOptions& options) {
  add_text(command, "a", options.a, "An image or array")->required();
  add_text(command, "b", options.b, "Another of the same shape")->required();
  command.add_option("--epsilon", options.epsilon, "The difference that a sample is allowed")
      ->type_name("E");
  command.add_option("--fraction", options.fraction, "The share of samples that may exceed it")
      ->type_name("F");
  add_text(command, "--diff", options.diff, "Draw where they differ")->type_name("PNG");
  add_type(command, "--raw", options.raw, "Read headerless files of this element type");
  add_json(command, options.json);
}

void declare(CLI::App& command, DemoOptions& options) {
  add_text(command, "-o,--output", options.folder, "For the pictures; by default heddle-demo")
      ->type_name("FOLDER");
  add_compute(command, options.compute);
}

void declare(CLI::App& command, DevicesOptions& options) { add_json(command, options.json); }

void declare(CLI::App& command, CalibrateOptions& options) { add_json(command, options.json); }

void declare(CLI::App& command, BreakevenOptions& options) {
  command.add_option("ops", options.ops, "Such as filter, gemm or sort; by default all")
      ->type_name("");
  add_json(command, options.json);
}

void declare(CLI::App& command, DoctorOptions& options) {
  command
      .add_option("--timeout", options.timeout,
                  "How long a driver may take to answer; by default 10")
      ->check(CLI::Range(0.1, 3600.0).description(""))
      ->type_name("SECONDS");
  add_json(command, options.json);
}

void declare(CLI::App& command, BenchOptions& options) {
  command
      .add_option("suites", options.suites,
                  fmt::format("Any of {}; by default all", fmt::join(bench::suite_names, ", ")))
      ->type_name("");
  add_text(command, "--device", options.devices, "The devices to time; by default all")
      ->type_name("IDS");
  command.add_flag("--quick", options.quick, "Fewer and smaller cases, within 30 s");
  add_text(command, "--html", options.html, "Write a page with plots")->type_name("FILE");
  add_text(command, "--baseline", options.baseline,
           "Fail if slower than in this report from --json")
      ->type_name("FILE");
  command
      .add_option("--tolerance", options.tolerance, "How much slower is allowed; by default 0.5")
      ->check(CLI::Range(0.0, 1000.0).description(""))
      ->type_name("SHARE");
  add_text(command, "--report", options.stored, "Show this report from --json, and measure nothing")
      ->type_name("FILE")
      ->excludes("--device", "--quick");
  add_json(command, options.json);
}

template <class Options>
void add_command(CLI::App& app, const char* name, const char* help, Status& status) {
  const auto options = std::make_shared<Options>();
  CLI::App& command = *app.add_subcommand(name, help);
  declare(command, *options);
  tighten_numbers(command);
  command.callback([options, &status] { status = run(*options); });
}

}  // namespace

Status run_command_line(int argc, const char* const* argv) {
  CLI::App app{"Image filters, linear algebra and sorts on the CPU, CUDA and OpenCL", "heddle"};
  app.set_version_flag("--version", fmt::format("heddle {}", version()));
  app.require_subcommand(0, 1);
  Status status = Status::done;
  add_command<FilterOptions>(app, "filter", "Run a pipeline over images or arrays", status);
  add_command<VectorOptions>(app, "vector", "Combine arrays element by element, or reduce one",
                             status);
  add_command<ProductOptions>(app, "gemm", "Multiply matrices, or a matrix and a vector", status);
  add_command<SortCommand>(app, "sort", "Sort keys stably, with values or indices", status);
  add_command<ScanCommand>(app, "scan", "Take prefix sums, and print the total", status);
  add_command<BoundsCommand>(app, "bounds", "Find where each key lies among sorted ones", status);
  add_command<CompareOptions>(app, "compare", "Count the samples in which two files differ",
                              status);
  add_command<DevicesOptions>(app, "devices", "List the platforms and devices", status);
  add_command<DoctorOptions>(app, "doctor", "Check the drivers, and say how to mend them", status);
  add_command<CalibrateOptions>(app, "calibrate", "Measure the devices, for auto to choose by",
                                status);
  add_command<BreakevenOptions>(app, "breakeven", "Say from which size on a device beats the CPU",
                                status);
  add_command<BenchOptions>(app, "bench", "Time and verify every op on every device", status);
  add_command<DemoOptions>(app, "demo", "Find a test picture's edges on every device", status);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError{"A command"};
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    if (chosen.empty() && (argc < 2 || argv[1][0] != '-')) {
      std::vector<std::string> names;
      for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
      fail_input("{}; use one of {}\nSee 'heddle --help'.",
                 argc < 2 ? "a command is required" : fmt::format("unknown command '{}'", argv[1]),
                 fmt::join(names, ", "));
    }
    fail_input("{}\nSee 'heddle {}--help'.", error.what(),
               chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  return status;
}

}  // namespace heddle::cli
