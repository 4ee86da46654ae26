// Compiles every answer that the tests keep for a lab into that lab's own program. nvcc spends most
// of its time on headers, so they all compile about as fast as the lab does.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "support/labs.hpp"

namespace synclab::test {

// Writes a header to include before lab.cu, if it is out of date, and returns its path.
std::filesystem::path all_answers_to(const Lab& lab);

// The environment in which a command about the lab's own file includes that header, and runs
// `answer` in its place. That is a path in the checkout; if it is empty, the lab itself runs.
std::map<std::string, std::string> environment_for(const Lab& lab, const std::string& answer);

}  // namespace synclab::test
