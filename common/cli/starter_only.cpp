// Stands in for the tools' extras in the program that ./synclab builds first. Where the extras are
// linked, they replace these weak definitions.
#include "cli/commands.hpp"
#include "driver/gpu_timeline.hpp"
#include "driver/search.hpp"
#include "driver/suppression_file.hpp"
#include "report/html_report.hpp"

namespace synclab {
namespace {

[[noreturn]] void lack(const std::string& part) {
  throw Error("this build lacks " + part + "; run it with ./synclab", exit_no_answer);
}

}  // namespace

[[gnu::weak]] std::unique_ptr<cli::Command> cli::make_play_command() { return nullptr; }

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

[[gnu::weak]] std::string format_sarif(const Report& /*report*/, const std::string& /*file*/) {
  lack("SARIF");
}

[[gnu::weak]] std::vector<Suppression> read_suppressions(const fs::path& /*file*/) {
  lack("suppressions");
}

[[gnu::weak]] std::size_t add_suppressions(const fs::path& /*file*/, const Report& /*report*/) {
  lack("suppressions");
}

[[gnu::weak]] std::vector<int> unused_lines(const std::vector<Suppression>& /*entries*/,
                                            const Report& /*report*/) {
  lack("suppressions");
}

}  // namespace synclab
