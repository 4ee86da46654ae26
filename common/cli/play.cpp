// `synclab play`: the learner is the scheduler.
#include "course/play.hpp"

#include <fmt/core.h>

#include "cli/checker_options.hpp"
#include "cli/commands.hpp"
#include "course/answer.hpp"
#include "course/level.hpp"
#include "report/terminal_style.hpp"
#include "support/error.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"

namespace synclab::cli {
namespace {

class PlayCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.required("LAB", lab_, lab_help);
    arguments.text("FILE", file_, "An answer to play, in place of the lab as it comes");
    arguments.flag("--solve", solves_, "Print a shortest list of moves that breaks it");
    arguments.text("--moves", moves_file_, "Play the moves of this file, one a line");
    arguments.flag("--level", prints_level_, "Print every state as JSON, for the book");
  }

  int run(const Paths& paths) override {
    if ((solves_ ? 1 : 0) + (prints_level_ ? 1 : 0) + (moves_file_.empty() ? 0 : 1) > 1)
      throw Error("play takes only one of --solve, --moves and --level");
    const Lab lab = find_lab(paths, lab_);
    const TinySize& tiny = tiny_size(lab);
    const Sources sources = lab_sources(paths, lab, file_.empty() ? lab.source : fs::path(file_));
    for (const fs::path& file : {sources.files[0], fs::path(moves_file_)}) {
      if (!file.empty() && !fs::exists(file)) throw Error("there is no file " + display_path(file));
    }
    CheckerOptions options;
    options.use_device_of(tiny);
    const Compiler compiler = options.compiler(paths);
    require_toolkit(compiler.toolkit, lab);
    JudgeSettings settings = options.settings();
    give_lab_its_device(lab, settings.device);
    settings.arguments = tiny.arguments;
    settings.device.helper_file = "problem.cuh";
    settings.uses_harness = true;
    settings.seed = checker::fair_seed;

    std::optional<ProgressLine> progress(std::in_place, "compiling");
    const Report trial = judge(paths, compiler, sources, settings);
    progress.reset();
    if (exit_status(trial.verdict) > 1) {
      fmt::print(stderr, "{}", format_text(trial, {.source_line = source_line}));
      return exit_status(trial.verdict);
    }
    const VirtualProgram program = compile_for_checker(paths, compiler, sources);
    const ScheduleRunner runner(paths, compiler, program, settings, {"", tiny.arguments, tiny.sms});
    return play(Game(runner), lab) ? exit_ok : 1;
  }

 private:
  [[nodiscard]] bool play(const Game& game, const Lab& lab) const {
    if (solves_) return print_solution(game);
    if (!moves_file_.empty()) return play_file(game, lab.tiny->sms, moves_file_);
    if (!prints_level_) return play_by_hand(game, lab.tiny->sms);
    fmt::print("{}\n", format_level(lab, lab.tiny->sms, game.graph()));
    return true;
  }

  std::string lab_;
  std::string file_;
  std::string moves_file_;
  bool solves_ = false;
  bool prints_level_ = false;
};

}  // namespace

std::unique_ptr<Command> make_play_command() { return std::make_unique<PlayCommand>(); }

}  // namespace synclab::cli
