// The runtime's end of findings/protocol.hpp. A program that `synclab check` did not start, such
// as one that its own build runs, gets the fair schedule, and only a line about any finding.
#pragma once

#include <cstdint>
#include <string>

#include "findings/protocol.hpp"

namespace synclab::checker {

Request read_request();
std::uint64_t read_seed();
std::string activity_path();  // empty if nobody is watching
void write_result(ScheduleResult result);

// So that programs which this one starts, such as addr2line, do not load the runtime too.
void stop_preloading();

}  // namespace synclab::checker
