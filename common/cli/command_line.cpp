#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <new>

#include "build_settings.hpp"
#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace synclab::cli {
namespace {

void print_help(const std::string& summary, const std::string& body) {
  fmt::print("{}\n{}\n{}\n", summary, body,
             "In a checkout, `./synclab test` runs the tests. docs/commands.md has the details.");
}

void print_commands(const std::vector<NamedCommand>& commands) {
  std::string body = "Usage: synclab COMMAND [OPTIONS]\n\n";
  for (const NamedCommand& command : commands) body += help_line(command.name, command.summary);
  body += help_line("-h, --help", "Print this help, or after a command its own");
  body += help_line("--version", "Print the version");
  print_help("A course and a checker for synchronization between CUDA thread blocks.", body);
}

int run_named(const NamedCommand& named, std::span<char*> words) {
  if (named.command == nullptr) {
    throw Error(fmt::format("this build lacks {}; run it with ./synclab", named.name),
                exit_no_answer);
  }
  Arguments arguments;
  named.command->declare(arguments);
  if (arguments.parse(words)) return named.command->run(find_paths());
  print_help(named.summary, arguments.help(named.name));
  return exit_ok;
}

int dispatch(int argc, char** argv) {
  const std::string word = argc > 1 ? argv[1] : "--help";
  const std::vector<NamedCommand> commands = all_commands();
  for (const NamedCommand& command : commands) {
    if (word == command.name) return run_named(command, {argv + 1, argv + argc});
  }
  if (word == "help" || word == "--help" || word == "-h") {
    print_commands(commands);
    return exit_ok;
  }
  if (word == "--version") {
    fmt::print("synclab {}\n", SYNCLAB_VERSION);
    return exit_ok;
  }
  if (word == "book") throw Error("the book needs a checkout: run `./synclab book` there");
  if (word == "setup") throw Error("setup is for a checkout; an installed synclab needs none");
  if (word == "test") throw Error("the tests need a checkout: run `./synclab test` there");
  if (word.starts_with('-')) throw Error("the command comes first; --help has the usage");
  throw Error("there is no command '" + word + "'; --help lists them");
}

int fail(const char* message, int status) {
  std::fflush(stdout);
  std::fprintf(stderr, "synclab: %s\n", message);
  return status;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  catch_interrupts();
  try {
    const int status = dispatch(argc, argv);
    throw_if_interrupted();
    const bool written = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
    return written ? status : fail("cannot write to standard output", exit_no_answer);
  } catch (const Interrupted& interrupted) {
    // Dying of the signal tells a calling script to stop too.
    std::fflush(stdout);
    std::signal(interrupted.signal, SIG_DFL);
    return std::raise(interrupted.signal);
  } catch (const Error& error) {
    return fail(error.what(), error.status());
  } catch (const std::bad_alloc&) {
    return fail("out of memory; see `ulimit -v`", exit_no_answer);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_no_answer);
  }
}

}  // namespace synclab::cli
