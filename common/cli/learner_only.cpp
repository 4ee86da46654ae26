// Stands in for on_demand/ in the programs that ./synclab builds first. That script runs the whole
// program for these commands, so here they are only names in the help text. The whole program
// replaces these weak definitions.
#include "cli/commands.hpp"

namespace synclab::cli {

[[gnu::weak]] std::unique_ptr<Command> make_autograder_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<Command> make_bench_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<Command> make_grade_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<Command> make_handout_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<Command> make_occupancy_command() { return nullptr; }
[[gnu::weak]] std::unique_ptr<Command> make_wrapper_command() { return nullptr; }

}  // namespace synclab::cli
