// Everything after the fork keeps to async-signal-safe calls.
#include "support/supervisor.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <string_view>

#include "support/descriptor.hpp"

namespace synclab {
namespace {

constexpr int report_descriptor = 3;

int leading_number(std::string_view text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Calls visit(folder, number) for each entry of a /proc folder that is named by a number.
template <class Visit>
void for_each_numbered(const char* path, Visit visit) {
  const Descriptor folder(open(path, O_RDONLY | O_DIRECTORY));
  alignas(dirent64) std::array<char, 4096> buffer;
  for (ssize_t size = 0; (size = getdents64(folder.get(), buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(buffer.data() + at);
      const int number = leading_number(entry->d_name);
      if (number >= 0) visit(folder.get(), number);
      at += entry->d_reclen;
    }
  }
}

// The start of a file in /proc, whose path is joined from words and numbers. Empty if it is gone.
class ProcText {
 public:
  template <class... Parts>
  explicit ProcText(Parts... parts) {
    const Descriptor file(open(path_of(parts...).data(), O_RDONLY));
    size_ = std::max<ssize_t>(read(file.get(), buffer_.data(), buffer_.size()), 0);
  }

  template <class... Parts>
  static std::array<char, 64> path_of(Parts... parts) {
    std::array<char, 64> path{};
    char* end = append(path.data(), "/proc/");
    ((end = append(end, parts)), ...);
    return path;
  }

  [[nodiscard]] std::string_view text() const { return {buffer_.data(), size_}; }

  // The text from a field of a `stat` file on, numbered as in proc(5).
  [[nodiscard]] std::string_view field(int number) const {
    auto at = text().rfind(')');  // the end of field 2, a name that may hold spaces
    for (int passed = 2; passed < number && at != std::string_view::npos; ++passed)
      at = text().find(' ', at + 1);
    return at == std::string_view::npos ? "" : text().substr(at + 1);
  }
  [[nodiscard]] std::size_t count(int number) const {
    return std::max(0, leading_number(field(number)));
  }

 private:
  static char* append(char* end, std::string_view word) { return std::ranges::copy(word, end).out; }
  static char* append(char* end, int number) { return std::to_chars(end, end + 11, number).ptr; }

  std::array<char, 1024> buffer_;
  std::size_t size_ = 0;
};

pid_t parent_of(pid_t process) { return leading_number(ProcText(process, "/stat").field(4)); }

struct Usage {
  std::size_t resident_bytes = 0;
  std::size_t ticks = 0;  // on a core, with those of the children that have ended
  int tasks = 0;
  bool asleep = true;
};

// Adds a process and, until there are more than `max_tasks`, its threads and descendants.
void add_usage(Usage& usage, pid_t process, int max_tasks) {
  const ProcText status(process, "/stat");
  usage.resident_bytes += status.count(24) * getpagesize();
  for (int field = 14; field <= 17; ++field) usage.ticks += status.count(field);
  if (max_tasks == 0) return;

  for_each_numbered(ProcText::path_of(process, "/task").data(), [&](int /*folder*/, int task) {
    if (++usage.tasks > max_tasks) return;
    const ProcText task_status(process, "/task/", task, "/stat");
    if (task_status.field(3).starts_with('R') || task_status.field(3).starts_with('D'))
      usage.asleep = false;
    const ProcText children(process, "/task/", task, "/children");
    for (std::string_view rest = children.text(); rest.find(' ') != std::string_view::npos;
         rest.remove_prefix(rest.find(' ') + 1)) {
      add_usage(usage, leading_number(rest), max_tasks);
    }
  });
}

// Looks at the program after each pause.
class Watch {
 public:
  static constexpr timespec pause{0, 50'000'000};

  Watch(pid_t program, const ProcessLimits& limits) : program_(program), limits_(limits) {}

  // Ending::exited while it keeps them all.
  Ending broken_limit() {
    Usage usage;
    add_usage(usage, program_, limits_.tasks);
    if (usage.tasks > limits_.tasks) return Ending::too_many_tasks;
    if (limits_.memory_bytes != 0 && usage.resident_bytes > limits_.memory_bytes)
      return Ending::too_much_memory;
    if (usage.tasks != 0 && usage.asleep) seconds_asleep_ += pause.tv_nsec * 1e-9;
    const double seconds = seconds_asleep_ + usage.ticks / ticks_a_second_;
    const bool is_late = limits_.own_seconds != 0 && seconds > limits_.own_seconds;
    return is_late ? Ending::out_of_own_time : Ending::exited;
  }

 private:
  pid_t program_;
  const ProcessLimits& limits_;
  double ticks_a_second_ = sysconf(_SC_CLK_TCK);
  double seconds_asleep_ = 0;
};

// Orphans become our children, so this reaches even those that left the process group.
void kill_descendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    bool killed = false;
    for_each_numbered("/proc", [&](int /*folder*/, pid_t process) {
      if (parent_of(process) == getpid() && kill(process, SIGKILL) == 0) killed = true;
    });
    if (!killed) return;
    waitpid(-1, nullptr, 0);
  }
}

[[noreturn]] void report_and_exit(const SupervisorReport& report) {
  _exit(write(report_descriptor, &report, sizeof report) < 0 ? 1 : 0);
}

template <class Resource>
void lower_limit(Resource resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(value, limit.rlim_cur);
  setrlimit(resource, &limit);
}

[[noreturn]] void become_program(const SupervisorPlan& plan) {
  become_supervised();
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_FSIZE, plan.limits.file_bytes);
  if (plan.limits.address_space_bytes != 0) lower_limit(RLIMIT_AS, plan.limits.address_space_bytes);

  std::signal(SIGXFSZ, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (*plan.folder == '\0' || chdir(plan.folder) == 0) {
    execve(plan.program, plan.arguments, plan.environment);
  }
  report_and_exit({.start_error = errno});
}

void keep_only_own_descriptors(const SupervisorPlan& plan) {
  // Its own number may be one of those that are about to be taken.
  const int channel = fcntl(plan.channel, F_DUPFD, channel_descriptor + 1);
  dup2(plan.output, STDOUT_FILENO);
  dup2(plan.errors, STDERR_FILENO);
  dup2(plan.report, report_descriptor);
  fcntl(report_descriptor, F_SETFD, FD_CLOEXEC);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  const int last_kept = channel < 0 ? report_descriptor : dup2(channel, channel_descriptor);
  // The pipes of other threads' programs would stay open for as long as we live.
  for_each_numbered("/proc/self/fd", [&](int folder, int descriptor) {
    if (descriptor > last_kept && descriptor != folder) close(descriptor);
  });
}

// SIGHUP comes when the thread that started us ends, which a fork server outlives.
SupervisorReport watch_for(pid_t parent, pid_t program, const ProcessLimits& limits) {
  sigset_t awaited;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGTERM, SIGHUP}) sigaddset(&awaited, signal);
  SupervisorReport report;
  rusage usage{};
  Watch watch(program, limits);
  while (wait4(program, &report.wait_status, WNOHANG, &usage) == 0) {
    const int signal = sigtimedwait(&awaited, nullptr, &Watch::pause);
    if (signal < 0 && report.stopped_for == Ending::exited)
      report.stopped_for = watch.broken_limit();
    if (signal == SIGTERM || getppid() != parent || report.stopped_for != Ending::exited)
      kill(program, SIGKILL);
  }
  kill(-program, SIGKILL);
  kill_descendants();
  report.peak_memory_bytes = static_cast<std::size_t>(usage.ru_maxrss) * 1024;
  return report;
}

[[noreturn]] void supervise(const SupervisorPlan& plan, pid_t parent) {
  setpgid(0, 0);  // out of the reach of the terminal's Ctrl-C
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  if (getppid() != parent) _exit(1);
  keep_only_own_descriptors(plan);

  const pid_t program = fork();
  if (program == 0) become_program(plan);
  if (program < 0) report_and_exit({.start_error = errno});
  report_and_exit(watch_for(parent, program, plan.limits));
}

}  // namespace

void become_supervised() {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

SupervisorReport watch_over(pid_t program, const ProcessLimits& limits) {
  return watch_for(getppid(), program, limits);
}

pid_t start_supervisor(const SupervisorPlan& plan) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);  // so that an early SIGTERM waits for the supervisor
  const pid_t parent = getpid();
  const pid_t supervisor = fork();
  if (supervisor == 0) supervise(plan, parent);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return supervisor;
}

}  // namespace synclab
