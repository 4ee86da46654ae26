// Stands in for the tools' extras in the program that ./synclab builds first. Where the extras are
// linked, they replace these weak definitions.
#include "cli/commands.hpp"
#include "driver/executable.hpp"
#include "driver/gpu_timeline.hpp"
#include "driver/search.hpp"
#include "report/html_report.hpp"

namespace synclab {
namespace {

[[noreturn]] void lack(const std::string& part) {
  throw Error("this build lacks " + part + "; run it with ./synclab", exit_no_answer);
}

}  // namespace

[[gnu::weak]] std::unique_ptr<cli::Command> cli::make_check_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<cli::Command> cli::make_play_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<cli::Command> cli::make_watch_command() { return nullptr; }

[[gnu::weak]] VirtualProgram open_executable(const Paths& /*paths*/, const Toolkit& /*toolkit*/,
                                             const Sources& /*sources*/) {
  lack("the check of an executable");
}

[[gnu::weak]] Report search_every_execution(const ScheduleRunner& /*runner*/) {
  lack("the search");
}

[[gnu::weak]] Report replay_picks(const ScheduleRunner& /*runner*/,
                                  const std::vector<checker::Pick>& /*picks*/) {
  lack("the search");
}

[[gnu::weak]] DrawnRun drawn_schedule(const Report& /*report*/, const std::string& /*title*/,
                                      const std::string& /*file*/) {
  lack("the timeline");
}

[[gnu::weak]] Timeline gpu_timeline(const std::string& /*record*/, int /*sm_count*/) {
  lack("the timeline");
}

[[gnu::weak]] std::string format_html(const std::string& /*title*/,
                                      const std::vector<DrawnRun>& /*runs*/) {
  lack("the timeline");
}

}  // namespace synclab
