#include "cli/arguments.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"

namespace synclab::cli {
namespace {

constexpr int positional_word = 1;  // what getopt_long returns for one

[[noreturn]] void refuse_call(const std::string& problem) {
  throw Error(problem + "; --help has the usage");
}

[[noreturn]] void refuse_value(const std::string& name, const std::string& expected,
                               const std::string& text) {
  throw Error(name + " takes " + expected + ", not '" + text + "'");
}

template <class Number>
Number parse_number(const std::string& name, const std::string& text, Number least, Number most,
                    const std::string& expected) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc{} && stop == text.data() + text.size() && value >= least && value <= most)
    return value;
  refuse_value(name, expected, text);
}

long long parse_whole_number(const std::string& name, const std::string& text,
                             Arguments::Range range) {
  return parse_number(name, text, range.least, range.most,
                      fmt::format("a whole number from {} to {}", range.least, range.most));
}

// Scripts may use any of these, as in --json=no.
bool parse_switch(const std::string& name, const std::string& text) {
  const std::string word = lower_case(text);
  if (is_listed({"", "true", "t", "yes", "y", "on", "enable", "+"}, word)) return true;
  if (is_listed({"false", "f", "no", "n", "off", "disable", "-"}, word)) return false;
  if (const std::optional<int> number = parse_integer(word)) return *number > 0;
  refuse_value(name, "true or false", text);
}

}  // namespace

void Arguments::flag(const std::string& name, bool& target, const std::string& help) {
  const auto store = [name, &target](const std::string& text) {
    target = parse_switch(name, text);
  };
  parameters_.push_back({.name = name, .help = help, .store = store, .repeats = true});
}

void Arguments::text(const std::string& name, std::string& target, const std::string& help) {
  parameters_.push_back(
      {name, "TEXT", help, [&target](const std::string& text) { target = text; }});
}

void Arguments::required(const std::string& name, std::string& target, const std::string& help) {
  text(name, target, help);
  parameters_.back().is_required = true;
}

void Arguments::list(const std::string& name, std::vector<std::string>& target,
                     const std::string& help) {
  const auto store = [&target](const std::string& text) { target.push_back(text); };
  parameters_.push_back(
      {.name = name, .value_name = "TEXT", .help = help, .store = store, .repeats = true});
}

void Arguments::choice(const std::string& name, std::string& target,
                       const std::vector<std::string>& choices, const std::string& help) {
  const auto store = [name, choices, &target](const std::string& text) {
    if (!is_listed(choices, text)) refuse_value(name, join(choices, " or "), text);
    target = text;
  };
  parameters_.push_back({name, join(choices, "|"), help, store});
}

void Arguments::number(const std::string& name, int& target, Range range, const std::string& help) {
  const auto store = [name, range, &target](const std::string& text) {
    target = static_cast<int>(parse_whole_number(name, text, range));
  };
  parameters_.push_back({name, "N", help, store});
}

void Arguments::number(const std::string& name, long long& target, Range range,
                       const std::string& help) {
  const auto store = [name, range, &target](const std::string& text) {
    target = parse_whole_number(name, text, range);
  };
  parameters_.push_back({name, "N", help, store});
}

void Arguments::seconds(const std::string& name, double& target, const std::string& help) {
  const auto store = [name, &target](const std::string& text) {
    target = parse_number(name, text, 0.001, 1e6, "seconds from 0.001 to 1000000");
  };
  parameters_.push_back({name, "SECONDS", help, store});
}

// Only by its whole name. getopt_long also takes the start of one, which a new option could spoil.
Arguments::Parameter* Arguments::find_option(const std::string& word) {
  const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
  for (Parameter& parameter : parameters_) {
    if (parameter.name == name) return &parameter;
  }
  return nullptr;
}

Arguments::Parameter* Arguments::next_positional() {
  for (Parameter& parameter : parameters_) {
    if (parameter.is_positional() && (parameter.repeats || parameter.given.empty()))
      return &parameter;
  }
  return nullptr;
}

std::vector<std::string> Arguments::read(std::span<char*> words) {
  // The first two ask for the words in their order, and for ':' in place of a message.
  std::string letters = "-:";
  std::vector<option> options;
  for (const Parameter& parameter : parameters_) {
    if (parameter.name.starts_with("--")) {
      const int value = parameter.value_name.empty() ? optional_argument : required_argument;
      options.push_back({&parameter.name[2], value, nullptr, 0});
    } else if (!parameter.is_positional()) {
      letters += parameter.name.substr(1) + ":";
    }
  }
  options.push_back({});

  std::vector<std::string> left_over;
  const int count = static_cast<int>(words.size());
  optind = 0;  // starts afresh
  for (int next = 1;; next = optind) {
    const int code = getopt_long(count, words.data(), letters.c_str(), options.data(), nullptr);
    if (code == -1) break;
    const std::string word = words[next];
    Parameter* parameter = code == positional_word ? next_positional() : find_option(word);
    if (parameter == nullptr) {
      left_over.push_back(word);
    } else if (code == ':') {
      refuse_call(word + " needs a value");
    } else {
      parameter->given.emplace_back(optarg != nullptr ? optarg : "");
    }
  }
  if (optind < count && rest_ == nullptr)
    throw Error(std::string(words[0]) + " takes nothing after --");
  for (const char* word : words.subspan(optind)) rest_->emplace_back(word);
  return left_over;
}

bool Arguments::parse(std::span<char*> words) {
  const std::vector<std::string> left_over = read(words);
  if (is_listed(left_over, "--help") || is_listed(left_over, "-h")) return false;
  if (!left_over.empty())
    refuse_call(fmt::format("{} does not take '{}'", words[0], left_over.front()));

  for (const Parameter& parameter : parameters_) {
    if (parameter.is_required && parameter.given.empty())
      refuse_call(parameter.name + " is required");
    if (!parameter.repeats && parameter.given.size() > 1)
      refuse_call(parameter.name + " is given more than once");
    for (const std::string& text : parameter.given) parameter.store(text);
  }
  return true;
}

std::string Arguments::help(const std::string& command) const {
  std::string usage = "Usage: synclab " + command + " [OPTIONS]";
  std::string positionals;
  std::string options;
  for (const Parameter& parameter : parameters_) {
    if (parameter.is_positional()) {
      const std::string name = parameter.name + (parameter.repeats ? "..." : "");
      usage += parameter.is_required ? " " + name : " [" + name + "]";
      positionals += help_line(name, parameter.help);
    } else {
      const std::string name = parameter.name + " " + parameter.value_name;
      if (parameter.is_required) usage += " " + name;
      options += help_line(name, parameter.help);
    }
  }
  if (rest_ != nullptr) usage += " [-- ARGUMENTS...]";
  return usage + "\n\n" + positionals + options + help_line("-h, --help", "Print this help");
}

std::string help_line(const std::string& name, const std::string& help) {
  constexpr std::size_t width = 26;
  if (name.size() > width) return "  " + name + "\n" + help_line("", help);
  return fmt::format("  {:{}}  {}\n", name, width, help);
}

}  // namespace synclab::cli
