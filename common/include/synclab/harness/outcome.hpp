// How a trial ended. It is thrown to end one early.
#pragma once

#include <string>

namespace synclab {

struct Outcome {
  std::string verdict;
  std::string rule;
  std::string message;
  std::string file = {};
  int line = 0;
};

}  // namespace synclab
