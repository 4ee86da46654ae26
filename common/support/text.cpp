#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

namespace synclab {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_listed(const std::vector<std::string>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  return text;
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    parts.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

std::string indent(std::string_view text, std::string_view prefix) {
  std::string result;
  for (const std::string& line : split(text)) {
    if (!line.empty()) result.append(prefix).append(line);
    result += '\n';
  }
  return result;
}

std::optional<int> parse_integer(std::string_view text) {
  int value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string shell_word(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           contains("_-+=./:", {&letter, 1});
  });
  return plain ? std::string(word) : fmt::format("'{}'", replace_all(word, "'", "'\\''"));
}

namespace {

std::string current_folder_prefix() {
  std::error_code error;
  return std::filesystem::current_path(error).string() + "/";
}

}  // namespace

std::string display_path(const std::filesystem::path& path) {
  const std::string prefix = current_folder_prefix();
  const std::string text = path.lexically_normal();
  return prefix.size() > 1 && text.starts_with(prefix) ? text.substr(prefix.size()) : text;
}

std::string shorten_paths(std::string_view text) {
  const std::string prefix = current_folder_prefix();
  if (prefix.size() == 1) return std::string(text);
  std::string result = "\n" + std::string(text);
  for (const std::string opening : {"\n", " ", "\"", "("}) {
    result = replace_all(result, opening + prefix, opening);
  }
  return result.substr(1);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace synclab
