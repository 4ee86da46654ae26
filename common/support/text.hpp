// Small operations on text that several commands need.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace synclab {

bool contains(std::string_view text, std::string_view part);
bool is_listed(const std::vector<std::string>& words, std::string_view word);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string lower_case(std::string text);  // of ASCII letters
std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// A separator at the very end starts no further part.
std::vector<std::string> split(std::string_view text, char separator = '\n');

// Puts `prefix` before each line that is not empty, and ends each with a newline.
std::string indent(std::string_view text, std::string_view prefix = "  ");

// Nothing unless all of `text` is a whole number.
std::optional<int> parse_integer(std::string_view text);

// Quoted, if a shell would not take it as one plain word.
std::string shell_word(std::string_view word);

// Relative to the current folder if it lies below it.
std::string display_path(const std::filesystem::path& path);

// The same for every path that occurs in `text`.
std::string shorten_paths(std::string_view text);

// The value of an environment variable, or empty.
std::string environment(const char* name);

}  // namespace synclab
