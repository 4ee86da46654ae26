#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <system_error>
#include <utility>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

[[noreturn]] void fail(const char* action, const fs::path& path, int code, int status) {
  throw Error(fmt::format("cannot {} {}: {}", action, display_path(path),
                          std::generic_category().message(code)),
              status);
}

void create_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail("create", folder, error.value(), exit_no_answer);
}

// The whole content under a hidden name beside `path`, ready to be moved there.
class Draft {
 public:
  Draft(const fs::path& path, std::string_view content)
      : path_(path.parent_path() / fmt::format(".synclab-{:x}", std::random_device{}())) {
    create_folder(path.parent_path());
    const Descriptor file(open(name(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) fail("write", path, errno, exit_no_answer);
    while (!content.empty()) {
      const ssize_t written = write(file.get(), content.data(), content.size());
      if (written < 0) {
        const int code = errno;
        unlink(name());
        fail("write", path, code, exit_no_answer);
      }
      content.remove_prefix(static_cast<std::size_t>(written));
    }
  }
  ~Draft() { unlink(name()); }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const char* name() const { return path_.c_str(); }

 private:
  fs::path path_;
};

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) fail("read", path, errno, exit_bad_input);
  if (!fs::is_regular_file(path)) throw Error(display_path(path) + " is not an ordinary file");

  std::string content;
  std::array<char, 65536> buffer;
  while (const ssize_t count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) fail("read", path, errno, exit_bad_input);
    content.append(buffer.data(), static_cast<std::size_t>(count));
    if (content.size() > max_bytes) {
      throw Error(
          fmt::format("{} is over the limit of {} MiB", display_path(path), max_bytes >> 20));
    }
  }
  return content;
}

std::string read_text(const fs::path& path, std::size_t max_bytes) {
  return as_text(read_file(path, max_bytes), display_path(path));
}

std::string as_text(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || contains(bytes, {"\0", 1}))
    throw Error(name + " is saved as UTF-16, or is not text. Save it as UTF-8.");
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
}

std::string read_line(const fs::path& path, int number) {
  try {
    const std::vector<std::string> lines = split(read_text(path));
    return number >= 1 && std::cmp_less_equal(number, lines.size()) ? lines[number - 1] : "";
  } catch (const Error&) {
    return "";
  }
}

void write_file(const fs::path& path, std::string_view content) {
  // Renaming would put a file in the place of /dev/null or of a pipe.
  if (fs::is_other(path)) throw Error(display_path(path) + " is not an ordinary file");
  const Draft draft(path, content);
  if (std::rename(draft.name(), path.c_str()) != 0) fail("write", path, errno, exit_no_answer);
}

bool write_new_file(const fs::path& path, std::string_view content) {
  if (fs::exists(fs::symlink_status(path))) return false;
  const Draft draft(path, content);
  if (link(draft.name(), path.c_str()) == 0) return true;

  // Some file systems have no hard links. Claim the name, then fill it.
  if (!Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))) {
    if (errno == EEXIST) return false;
    fail("write", path, errno, exit_no_answer);
  }
  if (std::rename(draft.name(), path.c_str()) != 0) fail("write", path, errno, exit_no_answer);
  return true;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool clear_folder(const fs::path& folder) {
  std::error_code error;
  for (const fs::path& entry : list_folder(folder)) fs::remove_all(entry, error);
  return fs::is_empty(folder, error) && !error;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  create_folder(parent);
  std::string name = fs::absolute(parent) / "synclab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("create a folder in", parent, errno, exit_no_answer);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace synclab
