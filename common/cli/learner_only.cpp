// Stands in for on_demand/ in the programs that ./synclab builds first. That script runs the whole
// program for these commands, so here they are only names in the help text.
#include "cli/commands.hpp"

namespace synclab::cli {

std::unique_ptr<Command> make_autograder_command() { return nullptr; }
std::unique_ptr<Command> make_bench_command() { return nullptr; }
std::unique_ptr<Command> make_grade_command() { return nullptr; }
std::unique_ptr<Command> make_handout_command() { return nullptr; }
std::unique_ptr<Command> make_occupancy_command() { return nullptr; }
std::unique_ptr<Command> make_wrapper_command() { return nullptr; }

}  // namespace synclab::cli
