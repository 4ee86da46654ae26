// `synclab check`: judges an answer to a lab, or anyone's CUDA program.
#include <fmt/core.h>

#include "cli/checker_options.hpp"
#include "cli/commands.hpp"
#include "cli/html_option.hpp"
#include "cli/suppression_options.hpp"
#include "course/answer.hpp"
#include "course/hints.hpp"
#include "course/progress.hpp"
#include "driver/executable.hpp"
#include "driver/on_gpu.hpp"
#include "report/picks_text.hpp"
#include "report/terminal_style.hpp"
#include "support/files.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace synclab::cli {
namespace {

using Strings = std::vector<std::string>;

constexpr const char* no_replay = "-";  // since an empty list of moves is one too

struct Subject {
  std::optional<Lab> lab;
  Sources sources;
  Strings words;  // that name it again on a command line
};

void require_file(const fs::path& file) {
  if (fs::is_regular_file(file)) return;
  throw Error(fs::exists(file) ? display_path(file) + " is not an ordinary file"
                               : "there is no file " + display_path(file));
}

fs::path default_file(const Lab& lab) {
  return fs::exists(lab.work_copy) ? lab.work_copy : lab.source;
}

Subject lab_subject(const Paths& paths, const Lab& lab, const Strings& targets) {
  if (targets.size() > 2) throw Error("an answer to a lab is one file");
  const bool names_file = targets.size() == 2 || targets[0].ends_with(".cu");
  const fs::path file = names_file ? fs::path(targets.back()) : default_file(lab);
  Subject subject{lab, lab_sources(paths, lab, file), {lab.id}};
  if (names_file) subject.words.push_back(file);
  return subject;
}

Subject find_subject(const Paths& paths, const Strings& targets) {
  if (targets.empty()) throw Error("check needs a lab or a CUDA file; --help has the usage");
  const fs::path first = targets[0];
  if (!first.has_extension() && !fs::is_regular_file(first))
    return lab_subject(paths, find_lab(paths, first), targets);
  if (is_elf_file(first)) {
    if (targets.size() > 1) throw Error("check takes one executable; its arguments go after --");
    return {
        {}, {.files = {first}, .include_folders = {paths.include}, .is_executable = true}, targets};
  }
  if (first.filename() == "lab.cu") {
    if (const auto lab = try_find_lab(paths, first)) return lab_subject(paths, *lab, targets);
  }
  return {
      {}, {.files = {targets.begin(), targets.end()}, .include_folders = {paths.include}}, targets};
}

class CheckCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.list("LAB_OR_FILES", targets_,
                   "A lab and perhaps your answer to it, a program's source files, or an "
                   "executable from `wrapper`");
    arguments.list("-I", include_folders_, "A folder to search for headers");
    arguments.list("-D", defines_, "A macro, as NAME or NAME=VALUE");
    arguments.list("--nvcc", flags_, "Another flag for nvcc, as in --nvcc=-std=c++20");
    arguments.flag("--json", json_, "Print the report as JSON");
    html_.declare(arguments);
    arguments.text("--sarif", sarif_file_, "Also write the report to this file, as SARIF 2.1.0");
    suppressions_.declare(arguments);
    arguments.choice("--device", device_, {"auto", "gpu", "virtual"},
                     "Whether a program that passes the checker goes on to a GPU");
    arguments.number("--repeat", repeat_, {1, 100'000}, "Runs on the GPU");
    arguments.number("--schedules", schedules_, {1, 1'000'000}, "How many schedules to try");
    arguments.number("--aimed", aimed_, {0, 1'000'000},
                     "How many more to aim at the words that threads share");
    arguments.number("--seed", seed_, {1, 1LL << 53}, "Replay this one schedule");
    arguments.flag("--exhaustive", is_exhaustive_, "Try every execution; a lab at its tiny size");
    arguments.text("--replay", replay_, "Replay these moves, as --exhaustive prints them");
    arguments.flag("--all", all_, "Go on after the first schedule that fails");
    arguments.flag("--critical-path", critical_path_,
                   "Model where the time goes, as is always done for a lab");
    options_.declare(arguments);
    arguments.rest(program_arguments_);
  }

  int run(const Paths& paths) override {
    if (device_ == "gpu" && !is_full_check()) {
      throw Error(
          "only a program that passed a full check goes on to the GPU: drop --seed or the lower "
          "--schedules or --aimed, --exhaustive or --replay");
    }
    html_.validate(repeat_);
    Subject subject = find_subject(paths, targets_);
    refuse_misplaced_options(subject);
    suppressions_.load();
    if (is_exhaustive_) prepare_search(subject);
    add_compiler_options(subject);
    for (const fs::path& file : subject.sources.files) require_file(file);

    const bool counts = counts_as_progress(subject);
    const std::string version = counts ? copy_version(*subject.lab) : "";
    Report report = check(paths, subject);
    suppressions_.note_use(report);
    if (json_) {
      fmt::print("{}", format_json(report));
    } else {
      print_text(paths, subject, report);
    }
    if (counts) {
      record_attempt(*subject.lab, version, report);
      if (!json_ && report.verdict == Verdict::ok) congratulate(paths, *subject.lab);
    }
    write_page(subject, report);
    suppressions_.write(report);
    if (!sarif_file_.empty())
      write_file(sarif_file_, format_sarif(report, display_path(subject.sources.files[0])));
    return exit_status(report.verdict);
  }

 private:
  [[nodiscard]] bool is_full_check() const {
    return seed_ == 0 && replay_ == no_replay && !is_exhaustive_ &&
           schedules_ >= checker::default_schedules &&
           (aimed_ < 0 || aimed_ >= checker::most_aimed_schedules);
  }

  void refuse_misplaced_options(const Subject& subject) const {
    if (suppressions_.is_given() && subject.lab) throw Error("a lab takes no suppressions");
    if (suppressions_.is_given() && is_exhaustive_)
      throw Error("--exhaustive is complete only where nothing races, so it takes no suppressions");
    if (options_.limits_launches() && is_exhaustive_)
      throw Error("--exhaustive runs the program to its end, so it takes no --launches");
    for (const fs::path& file : subject.sources.files) {
      std::error_code ignored;
      if (fs::equivalent(file, sarif_file_, ignored))
        throw Error("--sarif would overwrite " + display_path(file));
    }
    if (!subject.sources.is_executable) return;
    if (device_ == "gpu") throw Error("a program from the wrapper runs only in the checker");
    if (!include_folders_.empty() || !defines_.empty() || !flags_.empty())
      throw Error("-I, -D and --nvcc are for source files; give them to the program's own build");
  }

  void prepare_search(const Subject& subject) {
    if (seed_ != 0 || replay_ != no_replay || options_.settings().device.assume_in_order)
      throw Error(
          "--exhaustive tries every schedule, and so takes no --seed, --replay or --assume "
          "in-order");
    if (!subject.lab || options_.shapes_device() || !program_arguments_.empty()) return;
    options_.use_device_of(tiny_size(*subject.lab));
    program_arguments_ = tiny_size(*subject.lab).arguments;
  }

  // Options that change the program or the device could make a wrong answer pass.
  [[nodiscard]] bool counts_as_progress(const Subject& subject) const {
    std::error_code ignored;
    return subject.lab &&
           fs::equivalent(subject.sources.files[0], subject.lab->work_copy, ignored) &&
           is_full_check() && !options_.assumes() && !options_.shapes_device() &&
           defines_.empty() && flags_.empty() && program_arguments_.empty();
  }

  void add_compiler_options(Subject& subject) const {
    Sources& sources = subject.sources;
    // After the lab's own folder, and before our headers.
    sources.include_folders.insert(sources.include_folders.end() - 1, include_folders_.begin(),
                                   include_folders_.end());
    sources.defines = defines_;
    sources.flags = flags_;
    for (const std::string& folder : include_folders_) subject.words.push_back("-I" + folder);
    for (const std::string& define : defines_) subject.words.push_back("-D" + define);
    for (const std::string& flag : flags_) subject.words.push_back("--nvcc=" + flag);
    for (const std::string& word : options_.words()) subject.words.push_back(word);
    for (const std::string& word : suppressions_.words()) subject.words.push_back(word);
  }

  [[nodiscard]] Report check(const Paths& paths, const Subject& subject) const {
    const Lab* lab = subject.lab ? &*subject.lab : nullptr;
    const Compiler compiler = options_.compiler(paths);
    if (lab != nullptr) require_toolkit(compiler.toolkit, *lab);

    ProgressLine progress("checking");
    JudgeSettings settings = options_.settings();
    settings.schedules = schedules_;
    if (aimed_ >= 0) settings.aimed_schedules = aimed_;
    settings.seed = seed_;
    settings.all = all_;
    suppressions_.apply(settings);
    settings.is_exhaustive = is_exhaustive_;
    settings.on_interrupt = [](const std::string& how_far) {
      fmt::print(stderr, "\nsynclab: interrupted; {}\n", how_far);
    };
    if (replay_ != no_replay) settings.picks = parse_picks(replay_);
    settings.device.timeline = html_.is_given();
    settings.device.measure_all = critical_path_ && lab == nullptr;
    settings.arguments = program_arguments_;
    settings.progress = [&](const std::string& text) { progress.update(text); };
    settings.uses_harness = lab != nullptr;
    Report report = lab != nullptr ? judge_answer(paths, compiler, subject.sources, *lab, settings)
                                   : judge(paths, compiler, subject.sources, settings);

    if (report.verdict != Verdict::ok || device_ == "virtual" || !is_full_check() ||
        subject.sources.is_executable)
      return report;
    const GpuChoice choice =
        choose_gpu(find_gpu(), compiler.toolkit, lab != nullptr ? lab->needs.gpu : GpuNeeds{});
    if (choice.gpu || device_ == "gpu") {
      confirm_on_gpu(report, paths, compiler, subject.sources, settings, choice, repeat_);
    }
    return report;
  }

  void print_text(const Paths& paths, const Subject& subject, const Report& report) const {
    if (subject.lab) {
      fmt::print("{}: {}\n\n", bold("Lab " + subject.lab->id),
                 display_path(subject.sources.files[0]));
    }
    fmt::print("{}",
               format_text(report, subject.lab ? lab_style(paths, *subject.lab, subject.words)
                                               : terminal_style(paths.command, subject.words)));
    if (subject.lab && subject.words.size() == 1 &&
        subject.sources.files[0] == subject.lab->source) {
      fmt::print("That is the lab as it comes. For a copy of your own: {} start {}\n",
                 paths.command, subject.lab->id);
    }
  }

  void write_page(const Subject& subject, const Report& report) const {
    if (!html_.is_given()) return;
    const fs::path& file = subject.sources.files[0];
    std::vector<DrawnRun> runs{drawn_schedule(report, "In the checker", file)};
    if (report.device == "gpu")
      runs.push_back({"On the GPU", file, report.gpu_name, report.findings, report.gpu_timeline});
    html_.write(subject.lab ? fmt::format("Lab {}: {}", subject.lab->id, subject.lab->title)
                            : display_path(file),
                runs);
  }

  Strings targets_;
  Strings include_folders_;
  Strings defines_;
  Strings flags_;
  Strings program_arguments_;
  CheckerOptions options_;
  HtmlOption html_;
  SuppressionOptions suppressions_;
  std::string sarif_file_;
  std::string device_ = "auto";
  int repeat_ = 1;
  int schedules_ = checker::default_schedules;
  int aimed_ = -1;  // not given
  long long seed_ = 0;
  std::string replay_ = no_replay;
  bool is_exhaustive_ = false;
  bool all_ = false;
  bool critical_path_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace synclab::cli
