#include "driver/paths.hpp"

#include "build_settings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace synclab {
namespace {

std::string as_command(const fs::path& program) {
  const std::string shown = display_path(program);
  return shell_word(contains(shown, "/") ? shown : "./" + shown);
}

fs::path user_cache() {
  if (const fs::path cache = environment("XDG_CACHE_HOME"); !cache.empty())
    return cache / "synclab";
  if (const fs::path home = environment("HOME"); !home.empty()) return home / ".cache/synclab";
  return fs::current_path() / "work/.cache";
}

Paths installed_paths(const fs::path& program, const fs::path& prefix) {
  std::error_code ignored;
  const bool is_on_path = fs::equivalent(find_program("synclab"), program, ignored);
  return {prefix / "share/synclab",    prefix / "include",
          prefix / "lib/synclab",      user_cache(),
          fs::current_path() / "work", is_on_path ? "synclab" : as_command(program)};
}

Paths checkout_paths(const fs::path& build) {
  const fs::path root = fs::weakly_canonical(build / SYNCLAB_SOURCE_FROM_BUILD);
  return {root,          root / "common/include",     build / "lib", build / "cache",
          root / "work", as_command(root / "synclab")};
}

void override_from(const char* variable, fs::path& path) {
  const fs::path value = environment(variable);
  if (!value.empty()) path = fs::weakly_canonical(fs::absolute(value));
}

}  // namespace

Paths find_paths(const fs::path& executable) {
  const fs::path program = fs::weakly_canonical(executable);
  const fs::path prefix = program.parent_path().parent_path();
  Paths paths = fs::is_directory(prefix / "share/synclab/labs") ? installed_paths(program, prefix)
                                                                : checkout_paths(prefix);
  // The program that ./synclab builds first has a smaller runtime of its own.
  if (program.filename() == "synclab-starter") paths.libraries /= "starter";
  override_from("SYNCLAB_COURSE", paths.course);
  override_from("SYNCLAB_CACHE", paths.cache);
  override_from("SYNCLAB_WORK", paths.work);
  return paths;
}

}  // namespace synclab
