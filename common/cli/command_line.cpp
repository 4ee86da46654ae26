#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <new>

#include "build_settings.hpp"
#include "cli/commands.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"

namespace synclab::cli {
namespace {

using Strings = std::vector<std::string>;

// CLI11 would read 010 as octal, and words a refusal less clearly.
template <class Number>
Number parse_number(const std::string& name, const std::string& text, Number least, Number most,
                    const std::string& expected) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && stop == text.data() + text.size() && value >= least &&
      value <= most) {
    return value;
  }
  throw Error(name + " takes " + expected + ", not '" + text + "'");
}

class Parser final : public Arguments {
 public:
  Parser(CLI::App& app, const Strings& rest) : app_(app), rest_(rest) {}

  void flag(const std::string& name, bool& target, const std::string& help) override {
    app_.add_flag(name, target, help);
  }
  void text(const std::string& name, std::string& target, const std::string& help) override {
    app_.add_option(name, target, help);
  }
  void required(const std::string& name, std::string& target, const std::string& help) override {
    app_.add_option(name, target, help)->required();
  }
  void list(const std::string& name, Strings& target, const std::string& help) override {
    // CLI11's own lists would split a value that is in square brackets.
    const auto keep = [&target](const Strings& values) {
      target = values;
      return true;
    };
    CLI::Option* option = app_.add_option(name, keep, help)->take_all()->type_name("TEXT");
    if (!name.starts_with('-')) option->expected(1, -1)->allow_extra_args();
  }
  void choice(const std::string& name, std::string& target, const Strings& choices,
              const std::string& help) override {
    app_.add_option(name, target, help)->check(CLI::IsMember(choices));
  }
  void number(const std::string& name, int& target, Range range, const std::string& help) override {
    add_whole_number(name, target, range, help);
  }
  void number(const std::string& name, long long& target, Range range,
              const std::string& help) override {
    add_whole_number(name, target, range, help);
  }
  void seconds(const std::string& name, double& target, const std::string& help) override {
    add_parsed(name, "SECONDS", help, [name, &target](const std::string& text) {
      target = parse_number(name, text, 0.001, 1e6, "seconds from 0.001 to 1000000");
    });
  }
  void rest(Strings& target) override {
    target = rest_;
    takes_rest_ = true;
  }

  [[nodiscard]] bool takes_rest() const { return takes_rest_; }

 private:
  void add_parsed(const std::string& name, const char* type, const std::string& help,
                  const std::function<void(const std::string&)>& parse) {
    app_.add_option_function<std::string>(name, parse, help)->type_name(type);
  }

  template <class Number>
  void add_whole_number(const std::string& name, Number& target, Range range,
                        const std::string& help) {
    add_parsed(name, "N", help, [name, range, &target](const std::string& text) {
      const std::string expected = "a whole number from " + std::to_string(range.least) + " to " +
                                   std::to_string(range.most);
      target = static_cast<Number>(parse_number(name, text, range.least, range.most, expected));
    });
  }

  CLI::App& app_;
  const Strings& rest_;
  bool takes_rest_ = false;
};

int dispatch(int argc, char** argv) {
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string("--"));
  const Strings rest(dashes == end ? end : dashes + 1, end);
  const std::string word = argc > 1 ? argv[1] : "--help";

  CLI::App app("A course and a checker for synchronization between CUDA thread blocks.", "synclab");
  app.footer("In a checkout, `./synclab test` runs the tests. docs/commands.md has the details.");
  app.set_version_flag("--version", "synclab " SYNCLAB_VERSION);
  app.require_subcommand(1);

  const std::vector<NamedCommand> commands = all_commands();
  Command* chosen = nullptr;
  for (const auto& [name, summary, command] : commands) {
    Parser parser(*app.add_subcommand(name, summary), rest);
    if (word != name) continue;
    if (command == nullptr)
      throw Error("this build lacks " + word + "; run it with ./synclab", exit_no_answer);
    command->declare(parser);
    if (!rest.empty() && !parser.takes_rest()) throw Error(word + " takes nothing after --");
    chosen = command.get();
  }
  if (argc == 1 || word == "help") {
    std::fputs(app.help().c_str(), stdout);
    return exit_ok;
  }
  if (word == "book") throw Error("the book needs a checkout: run `./synclab book` there");
  if (word == "setup") throw Error("setup is for a checkout; an installed synclab needs none");
  if (word == "test") throw Error("the tests need a checkout: run `./synclab test` there");
  if (chosen == nullptr && !word.starts_with('-')) {
    throw Error("there is no command '" + word + "'; --help lists them");
  }

  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::Success& success) {
    return app.exit(success);
  } catch (const CLI::ParseError& error) {
    throw Error(std::string(error.what()) + "; --help has the usage");
  }
  if (chosen == nullptr) throw Error("the command comes first; --help has the usage");
  return chosen->run(find_paths());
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
