// Follows `.loc` directives out through inlined library calls to the programmer's own line.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "checker/ptx/module.hpp"
#include "checker/ptx/program.hpp"

namespace synclab::checker::ptx {

// The distinct lines of a program.
class LineTable {
 public:
  static constexpr std::uint32_t unknown = 0;

  explicit LineTable(std::vector<std::string> library_folders);

  std::uint32_t index_of(const std::string& file, int line, const std::string& function);
  void look_up(const std::string& file) { find(file); }
  [[nodiscard]] bool is_library(const std::string& file) { return find(file).is_library; }

  // See Program::line_within.
  std::uint32_t within(std::uint32_t line, std::uint32_t call);
  const std::vector<std::uint32_t>& within(const Function& callee, std::uint32_t call);
  [[nodiscard]] const std::vector<SourceLine>& lines() const { return lines_; }

 private:
  struct File {
    std::string path;
    bool is_library = false;
    std::map<std::pair<int, std::string>, std::uint32_t> indices;  // by line and function
  };

  File& find(const std::string& file);

  std::vector<std::string> library_folders_;
  std::unordered_map<std::string, File> files_;
  std::vector<SourceLine> lines_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> called_lines_;
  std::map<std::pair<FunctionId, std::uint32_t>, std::vector<std::uint32_t>> called_functions_;
};

// The line that is current while one function is read.
class LineTracker {
 public:
  LineTracker(LineTable& table, const Module& module, std::string function)
      : table_(table), module_(module), function_(std::move(function)) {}

  // Reads what follows `.loc`.
  void parse_location(Lexer& lexer);
  // PTX that names no source file is its own source.
  void begin_instruction(std::size_t offset);
  [[nodiscard]] std::uint32_t current() const { return current_.line; }
  // Through how many library functions the code was inlined into that line.
  [[nodiscard]] unsigned library_depth() const { return current_.library_depth; }

 private:
  using Position = std::array<std::uint64_t, 3>;  // file, line and column

  struct Place {
    std::uint32_t line = LineTable::unknown;
    unsigned library_depth = 0;
  };

  [[nodiscard]] const std::string* file_of(const Position& position) const;
  Place place_in(const Position& position, const std::string& function);

  LineTable& table_;
  const Module& module_;
  std::string function_;
  // `inlined_at` names a position, not a call, so it means the latest `.loc` at that position.
  std::map<Position, Place> latest_;
  Place current_;
  std::size_t counted_to_ = 0;  // an offset in the text, and its line
  int counted_line_ = 1;
};

}  // namespace synclab::checker::ptx
