// Reading and writing whole files, so that an interruption or a full disk leaves no half of one.
// Everything here throws Error with the path and the cause.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace synclab {

namespace fs = std::filesystem;

inline constexpr std::size_t default_file_limit = std::size_t{256} << 20;

std::string read_file(const fs::path& path, std::size_t max_bytes = default_file_limit);

// Drops a byte order mark, ends every line with LF, and refuses UTF-16.
std::string read_text(const fs::path& path, std::size_t max_bytes = default_file_limit);

// One line of that, counted from 1. Empty if there is none, or the file cannot be read.
std::string read_line(const fs::path& path, int number);

// As read_text, for the bytes of a file called `name`.
std::string as_text(std::string_view bytes, const std::string& name);

// Creates the folders on the way, and replaces the file in one step.
void write_file(const fs::path& path, std::string_view content);

// As write_file, but leaves an existing file alone and returns false.
bool write_new_file(const fs::path& path, std::string_view content);

// Sorted, and empty if there is no such folder.
std::vector<fs::path> list_folder(const fs::path& folder);

// Removes all that it holds. Returns false if it is gone, or something stays.
bool clear_folder(const fs::path& folder);

// A folder with a fresh name, removed with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace synclab
