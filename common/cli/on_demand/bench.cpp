// `synclab bench`: times the ways to synchronize on this GPU.
// a time.
#include <fmt/core.h>

#include "bench/benchmarks.hpp"
#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace synclab::cli {
namespace {

constexpr std::size_t max_saved_bytes = std::size_t{1} << 20;

class BenchCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.list("NAME", names_, fmt::format("Only these: {}", benchmark_names));
    arguments.flag("--json", json_, "Print JSON");
    arguments.text("--plots", plots_, "The folder for the SVG plots (default: work/bench)");
    arguments.text("--from", saved_, "Show the figures that --json once printed; needs no GPU");
  }

  int run(const Paths& paths) override {
    if (!saved_.empty() && !names_.empty()) throw Error("--from shows a whole file; give no name");
    const Figures figures = saved_.empty()
                                ? run_benchmarks(paths, names_)
                                : parse_figures(read_text(saved_, max_saved_bytes), saved_);
    // The figures come first, so that a folder that cannot be written does not lose them.
    fmt::print("{}", json_ ? to_json(figures) : to_text(figures));
    std::fflush(stdout);

    const fs::path folder = plots_.empty() ? paths.work / "bench" : fs::path(plots_);
    for (const auto& [file, svg] : to_plots(figures)) write_file(folder / file, svg);
    if (!figures.timings.empty()) fmt::print(stderr, "Plots are in {}\n", display_path(folder));
    return figures.failures.empty() ? exit_ok : exit_failed;
  }

 private:
  std::vector<std::string> names_;
  bool json_ = false;
  std::string plots_;
  std::string saved_;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace synclab::cli
