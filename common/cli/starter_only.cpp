// Stands in for the game and the search in the program that ./synclab builds first.
#include "cli/commands.hpp"
#include "driver/search.hpp"

namespace synclab {
namespace {

Error lack_of_search() {
  return Error("this build lacks the search; run it with ./synclab", exit_no_answer);
}

}  // namespace

Report search_every_execution(const ScheduleRunner& /*runner*/) { throw lack_of_search(); }

Report replay_picks(const ScheduleRunner& /*runner*/, const std::vector<checker::Pick>& /*picks*/) {
  throw lack_of_search();
}

std::unique_ptr<cli::Command> cli::make_play_command() { return nullptr; }

}  // namespace synclab
