// Parses the command line and turns exceptions into a message and an exit status.
#pragma once

namespace synclab::cli {

int run_command_line(int argc, char** argv);

}  // namespace synclab::cli
