// A command of synclab. To add one, derive from Command in NAME.cpp and name its factory
// in commands.hpp and commands.cpp.
#pragma once

#include "cli/arguments.hpp"
#include "driver/paths.hpp"

namespace synclab::cli {

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;

  // Returns the exit status, or throws Error.
  virtual int run(const Paths& paths) = 0;
};

inline constexpr const char* lab_help = "1, 01, 01-global-barrier or the lab's path";

}  // namespace synclab::cli
