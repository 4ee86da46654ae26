// `synclab run`: shows a lab's fault, says why it happens, and shows a solution.
#include <fmt/core.h>

#include "cli/checker_options.hpp"
#include "cli/commands.hpp"
#include "cli/html_option.hpp"
#include "course/walkthrough.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace synclab::cli {
namespace {

class RunCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("LAB", lab_, lab_help);
    arguments.choice("--device", device_, {"auto", "gpu", "virtual"},
                     "Where to run (auto prefers a GPU)");
    arguments.number("--repeat", repeat_, {1, 100'000},
                     "Runs of each program on a GPU, with new inputs");
    html_.declare(arguments);
    options_.declare(arguments);
  }

  int run(const Paths& paths) override {
    html_.validate(repeat_);
    const Lab lab = find_lab(paths, lab_);
    const DemoSettings settings{paths,
                                lab,
                                options_.compiler(paths),
                                options_.settings(),
                                options_.words(),
                                repeat_,
                                html_.is_given()};
    const Toolkit& toolkit = settings.compiler.toolkit;
    require_toolkit(toolkit, lab);
    const GpuChoice choice =
        device_ == "virtual" ? GpuChoice{} : choose_gpu(find_gpu(), toolkit, lab.needs.gpu);
    const auto gpu =
        choice.gpu || device_ == "gpu" ? make_gpu_demo_device(settings, choice) : nullptr;
    const auto checker = make_virtual_demo_device(settings);
    const DemoDevice& announced = gpu ? *gpu : *checker;

    const std::string title = fmt::format("Lab {}: {}", lab.id, lab.title);
    fmt::print("{}\n{}\n", bold(title), lab.summary);
    if (!choice.why_none.empty()) fmt::print("No GPU to use: {}.\n", choice.why_none);
    fmt::print("Device: {}\n", announced.name());
    std::vector<DrawnRun> drawn;
    const bool as_the_lesson_says = walk_through(lab, gpu.get(), *checker, drawn);

    fmt::print("\n{}\n", as_the_lesson_says ? green("That is what the lesson says.")
                                            : red("That is not what the lesson says."));
    fmt::print("Read {}, then try it yourself: {} start {}\n", display_path(lab.lesson),
               paths.command, lab.id);
    html_.write(title, drawn);
    return as_the_lesson_says ? exit_ok : exit_failed;
  }

 private:
  std::string lab_;
  std::string device_ = "auto";
  int repeat_ = 1;
  CheckerOptions options_;
  HtmlOption html_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace synclab::cli
