// What a command takes from the command line. getopt_long reads the words.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace synclab::cli {

// A name with no dash is positional. A target that is not given keeps its value.
class Arguments {
 public:
  struct Range {
    long long least = 0;
    long long most = 0;
  };

  void flag(const std::string& name, bool& target, const std::string& help);
  void text(const std::string& name, std::string& target, const std::string& help);
  void required(const std::string& name, std::string& target, const std::string& help);
  void list(const std::string& name, std::vector<std::string>& target, const std::string& help);
  void choice(const std::string& name, std::string& target, const std::vector<std::string>& choices,
              const std::string& help);
  void number(const std::string& name, int& target, Range range, const std::string& help);
  void number(const std::string& name, long long& target, Range range, const std::string& help);
  void seconds(const std::string& name, double& target, const std::string& help);

  // Everything after `--`.
  void rest(std::vector<std::string>& target) { rest_ = &target; }

  // Fills the targets, or throws Error. `words` begin with the command's name. Returns false if
  // they ask for help.
  [[nodiscard]] bool parse(std::span<char*> words);
  [[nodiscard]] std::string help(const std::string& command) const;

 private:
  struct Parameter {
    std::string name;
    std::string value_name;  // empty for a flag
    std::string help;
    std::function<void(const std::string&)> store;
    bool is_required = false;
    bool repeats = false;
    std::vector<std::string> given = {};

    [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
  };

  // Sorts the words into each parameter's `given`, and returns those that none of them takes.
  std::vector<std::string> read(std::span<char*> words);
  Parameter* find_option(const std::string& word);
  Parameter* next_positional();

  std::vector<Parameter> parameters_;
  std::vector<std::string>* rest_ = nullptr;
};

// One entry of a help text.
std::string help_line(const std::string& name, const std::string& help);

}  // namespace synclab::cli
