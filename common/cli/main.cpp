// Compiled apart, so that the tests can link all the rest.
#include "cli/command_line.hpp"

int main(int argc, char** argv) { return synclab::cli::run_command_line(argc, argv); }
